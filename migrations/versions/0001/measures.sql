-- The measures besides the score. docs/similar.md defines them.

CREATE FUNCTION indexer_private.measures()
RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT '{score,sim1,sim2,jaccard,dice,overlap,tfidf,tfidf_lexicon}'::text[]
$$;

-- A measure over descriptors, for documents with `own` and `other` of them.
CREATE FUNCTION indexer_private.by_descriptors(
    measure text, sim1 float8, shared float8, own float8, other float8)
RETURNS real LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE measure WHEN 'sim1' THEN sim1
                        WHEN 'sim2' THEN shared
                        WHEN 'jaccard' THEN shared / (own + other - shared)
                        WHEN 'dice' THEN 2 * shared / (own + other)
                        WHEN 'overlap' THEN shared / least(own, other) END::real
$$;

CREATE FUNCTION indexer_private.descriptors(term_ids bigint[], marks integer[])
RETURNS TABLE (term_id bigint, class integer) LANGUAGE sql IMMUTABLE AS $$
    SELECT term_id, indexer_private.class_of(mark) FROM unnest(term_ids, marks) q (term_id, mark)
    WHERE indexer_private.is_descriptor(mark)
$$;

-- Such a measure, for those of some leaders that share a descriptor with the query.
CREATE FUNCTION indexer_private.of_descriptors(
    measure text, term_ids bigint[], marks integer[], leaders integer[])
RETURNS TABLE (id integer, value real) LANGUAGE plpgsql STABLE AS $$
DECLARE
    own CONSTANT integer := (SELECT count(*) FROM indexer_private.descriptors(term_ids, marks));
BEGIN
    RETURN QUERY
    SELECT p.document_id, indexer_private.by_descriptors(
               measure, sum(p.relevance_class * q.class), count(q.class), own, count(*))
    FROM (SELECT * FROM indexer_private.postings WHERE document_id = ANY(leaders) OFFSET 0) p
    LEFT JOIN indexer_private.descriptors(term_ids, marks) q USING (term_id)
    GROUP BY p.document_id HAVING count(q.class) > 0;
END
$$;

-- The `wanted` best groups by such a measure, as `stand_ins` gives them. A measure is at its highest
-- where the other document has only shared descriptors, and that bound rules most documents out.
CREATE FUNCTION indexer_private.search_descriptors(
    measure text, term_ids bigint[], marks integer[], wanted bigint, excluded integer[],
    within_collection text, language text, published_from date, published_to date, metadata jsonb,
    ids integer[], OUT leaders integer[], OUT members integer[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
    own CONSTANT integer := (SELECT count(*) FROM indexer_private.descriptors(term_ids, marks));
    found_ids integer[];
    sim1s bigint[];
    sim2s bigint[];
    bounds real[];
    lowest real;
BEGIN
    SELECT array_agg(id), array_agg(sim1), array_agg(sim2), array_agg(bound)
    INTO found_ids, sim1s, sim2s, bounds
    FROM (SELECT *, indexer_private.by_descriptors(measure, sim1, sim2, own, sim2) AS bound
          FROM (SELECT document_id AS id, sum(relevance_class * q.class) AS sim1, count(*) AS sim2
                FROM indexer_private.descriptors(term_ids, marks) q,
                     LATERAL (SELECT * FROM indexer_private.postings WHERE term_id = q.term_id OFFSET 0) p
                GROUP BY document_id OFFSET 0) sums
          WHERE id NOT IN (SELECT unnest(excluded))
          ORDER BY CASE measure WHEN 'sim1' THEN sim1 ELSE sim2 END DESC) sums;
    SELECT CASE WHEN count(*) = wanted THEN min(value) ELSE 0 END INTO lowest
    FROM (SELECT value FROM indexer_private.of_descriptors(measure, term_ids, marks, ARRAY(
              SELECT leader FROM indexer_private.stand_ins(
                  found_ids, 4 * wanted, within_collection, language, published_from, published_to, metadata, ids)))
          ORDER BY value DESC LIMIT wanted) best;
    found_ids := ARRAY(
        SELECT id
        FROM (SELECT id, CASE WHEN measure LIKE 'sim_' THEN bound ELSE indexer_private.by_descriptors(
                         measure, sim1, sim2, own, (SELECT count(*) FROM indexer_private.postings WHERE document_id = id))
                         END AS value
              FROM unnest(found_ids, sim1s, sim2s, bounds) f (id, sim1, sim2, bound)
              WHERE bound >= lowest OFFSET 0) f
        WHERE value >= lowest
        ORDER BY value DESC, (SELECT d.key FROM indexer_private.documents d WHERE d.id = f.id), id);
    SELECT coalesce(array_agg(s.leader), '{}'), array_agg(s.id) INTO leaders, members
    FROM indexer_private.stand_ins(
        found_ids, wanted, within_collection, language, published_from, published_to, metadata, ids) s;
END
$$;

-- The cosine of the vectors of tf * idf. The idf is ln(N / df) in the archive, or ln(1 / p) in the
-- loaded lexicon that has the term most often.
CREATE FUNCTION indexer_private.by_tfidf(
    from_lexicon boolean, term_ids bigint[], counts integer[], marks integer[], leaders integer[])
RETURNS TABLE (id integer, value real)
LANGUAGE plpgsql STABLE SET enable_mergejoin = off SET enable_nestloop = off AS $$
DECLARE
    size CONSTANT float8 := greatest(indexer_private.archive_size(), 1);
    unknown CONSTANT float8 := 1e-8;
BEGIN
    RETURN QUERY
    WITH counted AS NOT MATERIALIZED (  -- The query is the document null.
        SELECT * FROM (SELECT * FROM indexer_private.entries(leaders)
                       UNION ALL
                       SELECT NULL, int8send(term_id), count, mark, coalesce(
                                  (SELECT documents FROM indexer_private.frequencies WHERE term_id = q.term_id), 1)
                       FROM unnest(term_ids, counts, marks) q (term_id, count, mark)) e
        WHERE indexer_private.is_ranked(mark)
    ), listed AS MATERIALIZED (
        SELECT t.term, -ln(coalesce(
                   (SELECT sum(f.frequency) FROM indexer_private.forms f
                    WHERE f.term = (SELECT b.term FROM indexer_private.terms b
                                    WHERE b.id = indexer_private.term_id_of(t.term))
                    GROUP BY f.language ORDER BY 1 DESC LIMIT 1), unknown)) AS idf
        FROM (SELECT DISTINCT term FROM counted WHERE from_lexicon) t
    ), weighted AS MATERIALIZED (
        SELECT counted.id, term, count * coalesce(idf, ln(size / documents)) AS weight
        FROM counted LEFT JOIN listed USING (term)
    ), asked AS MATERIALIZED (
        SELECT term, weight FROM weighted WHERE weighted.id IS NULL
    )
    SELECT w.id, least(sum(w.weight * asked.weight) / nullif(sqrt(
               sum(w.weight * w.weight) * (SELECT sum(weight * weight) FROM asked)), 0), 1)::real
    FROM weighted w LEFT JOIN asked USING (term) WHERE w.id IS NOT NULL GROUP BY w.id
    HAVING sum(w.weight * asked.weight) > 0;
END
$$;

-- Any measure but the score, for those of some leaders where it is above 0.
CREATE FUNCTION indexer_private.measured(
    measure text, term_ids bigint[], counts integer[], marks integer[], leaders integer[])
RETURNS TABLE (id integer, value real) LANGUAGE sql STABLE AS $$
    SELECT * FROM indexer_private.by_tfidf(measure = 'tfidf_lexicon', term_ids, counts, marks, leaders)
    WHERE measure LIKE 'tfidf%'
    UNION ALL
    SELECT * FROM indexer_private.of_descriptors(measure, term_ids, marks, leaders)
    WHERE measure NOT LIKE 'tfidf%'
$$;

REVOKE ALL ON FUNCTION
    indexer_private.measures, indexer_private.by_descriptors, indexer_private.descriptors,
    indexer_private.of_descriptors, indexer_private.search_descriptors, indexer_private.by_tfidf,
    indexer_private.measured
FROM PUBLIC;
