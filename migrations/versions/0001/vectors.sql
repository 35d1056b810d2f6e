-- Reading stored vectors, and scoring them against a query. Here and in the other files, a
-- function in plain SQL is inlined into its caller, and one in PL/pgSQL keeps its plans.

CREATE FUNCTION indexer_private.archive_size()
RETURNS integer LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT (value->>'documents_at_refresh')::integer FROM indexer_private.state);
END
$$;

-- Each document with the one that holds its group's vector, which is mostly itself.
CREATE FUNCTION indexer_private.with_leaders(ids integer[])
RETURNS TABLE (id integer, leader integer, place bigint) LANGUAGE sql STABLE AS $$
    SELECT d.id,
           coalesce((SELECT leader_id FROM indexer_private.copies WHERE document_id = d.id), d.id),
           d.place
    FROM unnest(ids) WITH ORDINALITY d (id, place)
$$;

-- The terms of some leaders, each as `int8send(term_id)`: joining on that spares a conversion.
CREATE FUNCTION indexer_private.entries(leaders integer[])
RETURNS TABLE (id integer, term bytea, count integer, mark integer) LANGUAGE sql STABLE AS $$
    SELECT document_id, substr(terms, 8 * place + 1, 8), get_byte(counts, place), get_byte(marks, place)
    FROM (SELECT *, generate_series(0, length(marks) - 1) AS place
          -- Concatenating reads a long value from disk once, and not once per term.
          FROM (SELECT document_id, terms || '' AS terms, counts || '' AS counts, marks || '' AS marks
                FROM indexer_private.vectors WHERE document_id = ANY(leaders) OFFSET 0) v) e
$$;

CREATE FUNCTION indexer_private.term_id_of(term bytea)
RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT ('x' || encode(term, 'hex'))::bit(64)::bigint
$$;

-- A function of rows, because a subquery as its argument would keep `rarity` from being inlined.
CREATE FUNCTION indexer_private.rarity_of(term bigint, size integer)
RETURNS TABLE (rarity float8) LANGUAGE sql STABLE AS $$
    SELECT indexer_private.rarity(documents, size)
    FROM (SELECT (SELECT documents FROM indexer_private.frequencies WHERE term_id = term) OFFSET 0) f
$$;

CREATE FUNCTION indexer_private.is_descriptor(mark integer)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$ SELECT mark & 192 = 128 $$;

CREATE FUNCTION indexer_private.class_of(mark integer)
RETURNS integer LANGUAGE sql IMMUTABLE AS $$ SELECT mark & 63 $$;

-- A document's terms with their unit weights. A copy has its leader's.
CREATE FUNCTION indexer_private.document_vector(id integer)
RETURNS TABLE (term_id bigint, weight float8, count integer, mark integer)
LANGUAGE plpgsql STABLE ROWS 100 SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    size CONSTANT integer := indexer_private.archive_size();
    own record;
BEGIN
    SELECT n.document_id, n.norm INTO own
    FROM indexer_private.with_leaders(ARRAY[id]) d
    JOIN indexer_private.norms n ON n.document_id = d.leader AND n.norm > 0;
    RETURN QUERY
    SELECT e.term_id, indexer_private.strength(e.count, e.mark) * rarity / own.norm, e.count, e.mark
    FROM (SELECT indexer_private.term_id_of(v.term) AS term_id, v.count, v.mark
          FROM indexer_private.entries(ARRAY[own.document_id]) v
          WHERE indexer_private.is_descriptor(v.mark) OR indexer_private.strength(1, v.mark) > 0
          OFFSET 0) e,
         indexer_private.rarity_of(e.term_id, size);
END
$$;

-- How strongly one leader mentions another's title, or 0.
CREATE FUNCTION indexer_private.mention(source integer, target integer)
RETURNS real LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce((SELECT strengths[array_position(target_ids, target)]
                     FROM indexer_private.mentions WHERE document_id = source), 0);
END
$$;

-- The exact scores of some leaders for a unit query vector, where they are above 0. `origin` is
-- the leader whose mentions count, or null.
CREATE FUNCTION indexer_private.scored(
    term_ids bigint[], weights float8[], leaders integer[], origin integer)
RETURNS TABLE (id integer, score real)
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    size CONSTANT integer := indexer_private.archive_size();
    own indexer_private.mentions;
BEGIN
    SELECT * INTO own FROM indexer_private.mentions WHERE document_id = origin;
    RETURN QUERY
    WITH asked AS MATERIALIZED (
        SELECT int8send(q.term_id) AS term, q.weight * rarity AS factor
        FROM unnest(term_ids, weights) q (term_id, weight), indexer_private.rarity_of(q.term_id, size)
    ), sums AS (
        SELECT e.id, sum(asked.factor * indexer_private.strength(e.count, e.mark)) AS total
        FROM indexer_private.entries(leaders) e JOIN asked USING (term) GROUP BY e.id
    ), parts AS MATERIALIZED (
        SELECT sums.id,
               total / (SELECT nullif(norm, 0) FROM indexer_private.norms WHERE document_id = sums.id) AS cosine,
               greatest(0, own.strengths[array_position(own.target_ids, sums.id)],
                        (SELECT m.strengths[array_position(m.target_ids, origin)]
                         FROM indexer_private.mentions m
                         WHERE origin IS NOT NULL AND m.document_id = sums.id)) AS mention
        FROM sums
    )
    SELECT parts.id, indexer_private.score(cosine, mention) FROM parts WHERE cosine > 0;
END
$$;

REVOKE ALL ON FUNCTION
    indexer_private.archive_size, indexer_private.with_leaders, indexer_private.entries,
    indexer_private.term_id_of, indexer_private.rarity_of, indexer_private.is_descriptor,
    indexer_private.class_of, indexer_private.document_vector, indexer_private.mention,
    indexer_private.scored
FROM PUBLIC;
