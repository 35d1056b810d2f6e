-- The measures besides the score. docs/similar.md defines them.

CREATE FUNCTION indexer_private.measures()
RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT '{score,sim1,sim2,jaccard,dice,overlap,tfidf,tfidf_lexicon}'::text[]
$$;

-- A measure over descriptors, for those of some leaders that share one with the query. Null
-- `leaders` are all.
CREATE FUNCTION indexer_private.by_descriptors(
    measure text, term_ids bigint[], marks integer[], leaders integer[])
RETURNS TABLE (id integer, value real) LANGUAGE plpgsql STABLE AS $$
DECLARE
    own CONSTANT integer := (SELECT count(*) FROM unnest(marks) mark WHERE indexer_private.is_descriptor(mark));
BEGIN
    RETURN QUERY
    SELECT document_id,
           CASE measure WHEN 'sim1' THEN sim1
                        WHEN 'sim2' THEN shared
                        WHEN 'jaccard' THEN shared / (own + other - shared)
                        WHEN 'dice' THEN 2 * shared / (own + other)
                        WHEN 'overlap' THEN shared / least(own, other) END::real
    FROM (SELECT p.document_id, count(*)::float8 AS shared,
                 sum(p.relevance_class * indexer_private.class_of(q.mark)) AS sim1,
                 CASE WHEN measure NOT LIKE 'sim_' THEN
                     (SELECT count(*) FROM indexer_private.postings WHERE document_id = p.document_id)
                 END AS other
          FROM unnest(term_ids, marks) q (term_id, mark),
               LATERAL (SELECT * FROM indexer_private.postings WHERE term_id = q.term_id OFFSET 0) p
          WHERE indexer_private.is_descriptor(q.mark)
            AND (leaders IS NULL OR p.document_id IN (SELECT unnest(leaders)))
          GROUP BY p.document_id OFFSET 0) sums;
END
$$;

-- The cosine of the vectors of tf * idf. The idf is ln(N / df) in the archive, or ln(1 / p) in the
-- loaded lexicon that has the term most often.
CREATE FUNCTION indexer_private.by_tfidf(
    from_lexicon boolean, term_ids bigint[], counts integer[], marks integer[], leaders integer[])
RETURNS TABLE (id integer, value real) LANGUAGE plpgsql STABLE AS $$
DECLARE
    size CONSTANT float8 := greatest(indexer_private.archive_size(), 1);
    unknown CONSTANT float8 := 1e-8;
BEGIN
    RETURN QUERY
    WITH counted AS MATERIALIZED (  -- The query is the document null.
        SELECT * FROM (SELECT e.id AS document, indexer_private.term_id_of(e.term) AS term_id, e.count, e.mark
                       FROM indexer_private.entries(leaders) e
                       UNION ALL SELECT NULL, * FROM unnest(term_ids, counts, marks)) e
        WHERE indexer_private.strength(1, e.mark) > 0
    ), idfs AS MATERIALIZED (
        SELECT t.term_id, CASE WHEN from_lexicon THEN -ln(coalesce(
                   (SELECT sum(f.frequency) FROM indexer_private.forms f
                    WHERE f.term = (SELECT b.term FROM indexer_private.terms b WHERE b.id = t.term_id)
                    GROUP BY f.language ORDER BY 1 DESC LIMIT 1), unknown))
               ELSE ln(size / coalesce(
                   (SELECT documents FROM indexer_private.frequencies WHERE term_id = t.term_id), 1))
               END AS idf
        FROM (SELECT DISTINCT term_id FROM counted) t
    ), weighted AS (
        SELECT document, count * idf AS weight,
               sum(count * idf) FILTER (WHERE document IS NULL) OVER (PARTITION BY term_id) AS asked
        FROM counted JOIN idfs USING (term_id)
    )
    SELECT document, least(sum(weight * asked) / nullif(sqrt(
               sum(weight * weight) * (SELECT sum(weight * weight) FROM weighted WHERE document IS NULL)), 0), 1)::real
    FROM weighted WHERE document IS NOT NULL GROUP BY document
    HAVING sum(weight * asked) > 0;
END
$$;

-- Any measure but the score, for those of some leaders where it is above 0.
CREATE FUNCTION indexer_private.measured(
    measure text, term_ids bigint[], counts integer[], marks integer[], leaders integer[])
RETURNS TABLE (id integer, value real) LANGUAGE sql STABLE AS $$
    SELECT * FROM indexer_private.by_tfidf(measure = 'tfidf_lexicon', term_ids, counts, marks, leaders)
    WHERE measure LIKE 'tfidf%'
    UNION ALL
    SELECT * FROM indexer_private.by_descriptors(measure, term_ids, marks, leaders)
    WHERE measure NOT LIKE 'tfidf%'
$$;

REVOKE ALL ON FUNCTION
    indexer_private.measures, indexer_private.by_descriptors, indexer_private.by_tfidf,
    indexer_private.measured
FROM PUBLIC;
