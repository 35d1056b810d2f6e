-- What two documents have in common. `other_collection` defaults to `collection`.

-- The two documents' leaders, or no row if a key is unknown.
CREATE FUNCTION indexer_private.pair(key text, other_key text, collection text, other_collection text)
RETURNS TABLE (one integer, other integer) LANGUAGE sql STABLE AS $$
    SELECT a.leader, b.leader
    FROM indexer_private.with_leaders(ARRAY[indexer_private.document_id(key, collection)]) a,
         indexer_private.with_leaders(
             ARRAY[indexer_private.document_id(other_key, coalesce(other_collection, collection))]) b
    WHERE a.id IS NOT NULL AND b.id IS NOT NULL
$$;

CREATE FUNCTION indexer.explain(
    key anycompatible, other_key anycompatible, collection text DEFAULT NULL,
    other_collection text DEFAULT NULL)
RETURNS TABLE (kind text, term text, class integer, other_class integer, descriptor boolean, share float8)
LANGUAGE sql STABLE SECURITY DEFINER ROWS 30 SET search_path = pg_catalog, pg_temp SET jit = off AS $$
    WITH pair AS MATERIALIZED (
        SELECT one, other, indexer_private.mention(one, other) AS forth,
               indexer_private.mention(other, one) AS back
        FROM indexer_private.pair(key::text COLLATE "C", other_key::text, collection, other_collection)
    ), shared AS (
        SELECT term_id, max(mark) FILTER (WHERE side = 1) AS mark, max(mark) FILTER (WHERE side = 2) AS other_mark,
               min(weight) * max(weight) AS product
        FROM pair, unnest(ARRAY[one, other]) WITH ORDINALITY d (id, side), indexer_private.document_vector(d.id)
        GROUP BY term_id HAVING count(*) = 2
    ), total AS MATERIALIZED (
        SELECT cosine, indexer_private.score(cosine, 0)::float8 AS by_terms,
               indexer_private.score(cosine, greatest(forth, back))::float8 AS score
        FROM pair, (SELECT coalesce(sum(product), 0) AS cosine FROM shared) s
    )
    SELECT * FROM (
        SELECT 'term' AS kind,
               (SELECT s.spelling COLLATE "default" FROM indexer_private.commonest_spellings s
                WHERE s.term_id = shared.term_id) AS term,
               indexer_private.class_of(mark), indexer_private.class_of(other_mark),
               indexer_private.is_descriptor(mark) AND indexer_private.is_descriptor(other_mark),
               coalesce(product * by_terms / nullif(cosine, 0), 0) AS share
        FROM shared, total
        UNION ALL
        -- Of two mentions only the stronger counts.
        SELECT m.kind, (SELECT title FROM indexer_private.documents WHERE id = m.target), NULL, NULL, NULL,
               CASE WHEN m.counts THEN score - by_terms ELSE 0 END
        FROM pair, total, LATERAL (VALUES ('mentions', other, forth, forth >= back),
                                          ('mentioned', one, back, back > forth)) m (kind, target, strength, counts)
        WHERE m.strength > 0) parts
    ORDER BY share DESC, term COLLATE "C", kind
$$;
COMMENT ON FUNCTION indexer.explain IS
    'The shared terms and title mentions of a pair, with shares that add up to its score.';

CREATE FUNCTION indexer.compare(
    key anycompatible, other_key anycompatible, collection text DEFAULT NULL,
    other_collection text DEFAULT NULL)
RETURNS TABLE (measure text, value real)
LANGUAGE sql STABLE SECURITY DEFINER ROWS 8
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off AS $$
    SELECT m.name, coalesce(CASE m.name
               WHEN 'score' THEN (SELECT score FROM indexer_private.scored(q.term_ids, q.weights, ARRAY[other], one))
               ELSE (SELECT value FROM indexer_private.measured(m.name, q.term_ids, q.counts, q.marks, ARRAY[other]))
           END, 0)
    FROM indexer_private.pair(key::text COLLATE "C", other_key::text, collection, other_collection),
         indexer_private.query_vector(ARRAY[one], '{}', '{}', '{}', NULL) q,
         unnest(indexer_private.measures()) WITH ORDINALITY m (name, place)
    ORDER BY m.place
$$;
COMMENT ON FUNCTION indexer.compare IS 'Every measure of a pair, one a row.';

REVOKE ALL ON FUNCTION indexer_private.pair, indexer.explain, indexer.compare FROM PUBLIC;
