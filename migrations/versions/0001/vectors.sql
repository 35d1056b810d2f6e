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

-- Three bytes as a number, big-endian.
CREATE FUNCTION indexer_private.number_at(bytes bytea, start integer)
RETURNS integer LANGUAGE sql IMMUTABLE AS $$
    SELECT (get_byte(bytes, start) * 256 + get_byte(bytes, start + 1)) * 256 + get_byte(bytes, start + 2)
$$;

-- `norms.frequencies` of a vector. A run that stopped before the neighbours may have left none, or
-- those of an earlier vector.
CREATE FUNCTION indexer_private.looked_up_frequencies(terms bytea)
RETURNS bytea LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT string_agg(substr(int4send(coalesce(
                       (SELECT documents FROM indexer_private.frequencies
                        WHERE term_id = indexer_private.term_id_of(substr(terms, start, 8))), 1)), 2), '')
            FROM generate_series(1, length(terms), 8) start);
END
$$;

-- The terms of some leaders, each as `int8send(term_id)`: joining on that spares a conversion.
-- `documents` had the term at the last refresh. A column that the caller ignores costs nothing.
-- A join that sorts these rows or spills them to disk copies a whole vector with each. `OFFSET 0`
-- around the call prevents that, but slows a search by a third. So searches instead forbid merge
-- joins and raise `work_mem` to fit the longest document allowed. They use about 70 bytes a term.
CREATE FUNCTION indexer_private.entries(leaders integer[])
RETURNS TABLE (id integer, term bytea, count integer, mark integer, documents integer)
LANGUAGE sql STABLE AS $$
    SELECT document_id, substr(terms, 8 * place + 1, 8), get_byte(counts, place), get_byte(marks, place),
           indexer_private.number_at(frequencies, 3 * place)
    FROM (SELECT *, generate_series(0, length(marks) - 1) AS place
          -- Concatenating reads a long value from disk once, and not once per term.
          FROM (SELECT document_id, terms || '' AS terms, counts || '' AS counts, marks || '' AS marks,
                       coalesce((SELECT n.frequencies || '' FROM indexer_private.norms n
                                 WHERE n.document_id = v.document_id AND length(n.frequencies) = 3 * length(v.marks)),
                                indexer_private.looked_up_frequencies(terms || '')) AS frequencies
                FROM indexer_private.vectors v WHERE document_id = ANY(leaders) OFFSET 0) v) e
$$;

CREATE FUNCTION indexer_private.term_id_of(term bytea)
RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT (indexer_private.number_at(term, 0)::bigint << 40) | (indexer_private.number_at(term, 3)::bigint << 16)
           | (get_byte(term, 6) * 256 + get_byte(term, 7))
$$;

-- A function of rows, because a subquery as its argument would keep `rarity` from being inlined.
CREATE FUNCTION indexer_private.rarity_of(term bigint, size integer)
RETURNS TABLE (rarity float8) LANGUAGE sql STABLE AS $$
    SELECT indexer_private.rarity(documents, size)
    FROM (SELECT (SELECT documents FROM indexer_private.frequencies WHERE term_id = term) OFFSET 0) f
$$;

CREATE FUNCTION indexer_private.is_descriptor(mark integer)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$ SELECT mark & 192 = 128 $$;

CREATE FUNCTION indexer_private.is_ranked(mark integer)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$ SELECT mark & 127 BETWEEN 1 AND 63 $$;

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
    SELECT indexer_private.term_id_of(e.term),
           indexer_private.strength(e.count, e.mark) * indexer_private.rarity(e.documents, size) / own.norm,
           e.count, e.mark
    FROM (SELECT * FROM indexer_private.entries(ARRAY[own.document_id]) OFFSET 0) e
    WHERE indexer_private.is_descriptor(e.mark) OR indexer_private.is_ranked(e.mark);
END
$$;

-- A query's terms. Times another vector's strength, `factor` gives a term's part of their product.
-- The query is the unit vector or, unscaled and with nothing to look up, that of the leader `origin`.
CREATE FUNCTION indexer_private.asked(
    origin integer, term_ids bigint[], weights float8[], marks integer[], size integer)
RETURNS TABLE (term bytea, term_id bigint, factor float8, describes boolean) LANGUAGE sql STABLE AS $$
    SELECT term, indexer_private.term_id_of(term),
           indexer_private.strength(count, mark) * indexer_private.rarity(documents, size) ^ 2,
           indexer_private.is_descriptor(mark)
    FROM (SELECT * FROM indexer_private.entries(ARRAY[origin]) OFFSET 0) e
    WHERE indexer_private.is_descriptor(mark) OR indexer_private.is_ranked(mark)
    UNION ALL
    SELECT int8send(term_id), term_id, weight * rarity, indexer_private.is_descriptor(mark)
    FROM (SELECT unnest(term_ids) AS term_id, unnest(weights) AS weight, unnest(marks) AS mark
          WHERE origin IS NULL) q,
         indexer_private.rarity_of(term_id, size)
    OFFSET 0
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
-- the leader whose vector that is, or null. Its mentions count.
CREATE FUNCTION indexer_private.scored(
    term_ids bigint[], weights float8[], leaders integer[], origin integer)
RETURNS TABLE (id integer, score real)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET jit = off SET enable_mergejoin = off SET work_mem = '1GB' AS $$
DECLARE
    size CONSTANT integer := indexer_private.archive_size();
    scale CONSTANT float8 := CASE WHEN origin IS NULL THEN 1 ELSE
        (SELECT nullif(norm, 0) FROM indexer_private.norms WHERE document_id = origin) END;
    own indexer_private.mentions;
BEGIN
    SELECT * INTO own FROM indexer_private.mentions WHERE document_id = origin;
    RETURN QUERY
    WITH sums AS (
        SELECT e.id, sum(factor * indexer_private.strength(e.count, e.mark)) / scale AS total
        FROM indexer_private.entries(leaders) e
        JOIN indexer_private.asked(origin, term_ids, weights, NULL, size) USING (term)
        GROUP BY e.id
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
    indexer_private.number_at, indexer_private.looked_up_frequencies, indexer_private.term_id_of,
    indexer_private.rarity_of, indexer_private.is_descriptor, indexer_private.is_ranked,
    indexer_private.class_of, indexer_private.document_vector, indexer_private.asked,
    indexer_private.mention, indexer_private.scored
FROM PUBLIC;
