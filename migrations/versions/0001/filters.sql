-- Filters: standing interests that each run holds against its new and changed documents.
-- Users write a filter's rows and runs write its matches, so neither waits for the other.

-- The id of the filter with this name, which must exist.
CREATE FUNCTION indexer_private.filter_id(wanted text)
RETURNS integer LANGUAGE plpgsql STABLE AS $$
DECLARE
    own CONSTANT integer := (SELECT id FROM indexer_private.filters WHERE name = wanted COLLATE "C");
BEGIN
    IF own IS NULL THEN
        RAISE EXCEPTION 'there is no filter % (the index has: %)', quote_nullable(wanted), coalesce(
            (SELECT string_agg(name, ', ' ORDER BY name)
             FROM (SELECT name FROM indexer_private.filters ORDER BY name LIMIT 20) _), 'none')
            USING ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN own;
END
$$;

-- A filter's unit vector under today's lexicons and frequencies. Null when no example is left.
CREATE FUNCTION indexer_private.filter_vector(own integer, OUT term_ids bigint[], OUT weights float8[])
LANGUAGE sql STABLE AS $$
    SELECT q.term_ids, q.weights
    FROM (SELECT coalesce(array_agg(d.id) FILTER (WHERE role <> 'rejected'), '{}') AS liked,
                 coalesce(array_agg(d.id) FILTER (WHERE role = 'rejected'), '{}') AS unliked,
                 ARRAY(SELECT text FROM indexer_private.filter_texts WHERE filter_id = own) AS texts
          FROM indexer_private.filter_documents e JOIN indexer_private.documents d ON d.id = e.document_id
          WHERE filter_id = own) e,
         indexer_private.query_vector(liked, texts, unliked, '{}', (
             -- A lexicon that has been taken away must not fail the run.
             SELECT language FROM indexer_private.filters JOIN indexer_private.lexicons USING (language)
             WHERE id = own)) q
    WHERE cardinality(liked) + cardinality(texts) > 0
$$;

-- Scores the documents in `unfiltered` for all filters in one pass. A filter's examples and
-- rejected documents, and their copies, are no news to it.
CREATE FUNCTION indexer_private.match_filters(run integer)
RETURNS void LANGUAGE plpgsql SET enable_mergejoin = off AS $$
DECLARE
    size CONSTANT integer := indexer_private.archive_size();
    waiting integer[];
BEGIN
    WITH taken AS (DELETE FROM indexer_private.unfiltered RETURNING document_id)
    SELECT array_agg(d.id) INTO waiting FROM taken JOIN indexer_private.documents d ON d.id = document_id;
    IF waiting IS NULL THEN
        RETURN;
    END IF;
    INSERT INTO indexer_private.filter_matches (run_id, filter_id, document_id, score)
    WITH arrived AS MATERIALIZED (
        SELECT id, leader FROM indexer_private.with_leaders(waiting)
    ), asked AS MATERIALIZED (
        SELECT f.id AS filter_id, int8send(q.term_id) AS term, q.weight * rarity AS factor
        FROM indexer_private.filters f, indexer_private.filter_vector(f.id) v,
             unnest(v.term_ids, v.weights) q (term_id, weight), indexer_private.rarity_of(q.term_id, size)
    ), sums AS (
        SELECT filter_id, e.id, sum(factor * indexer_private.strength(e.count, e.mark)) AS total
        FROM (SELECT * FROM indexer_private.entries(ARRAY(SELECT leader FROM arrived)) OFFSET 0) e
        JOIN asked USING (term)
        GROUP BY filter_id, e.id
    ), known AS MATERIALIZED (
        SELECT e.filter_id, d.leader
        FROM indexer_private.filter_documents e, indexer_private.with_leaders(ARRAY[e.document_id]) d
        WHERE e.role <> 'accepted'
    )
    SELECT run, f.id, arrived.id, score
    FROM sums
    JOIN indexer_private.filters f ON f.id = sums.filter_id
    JOIN indexer_private.norms n ON n.document_id = sums.id
    JOIN arrived ON arrived.leader = sums.id,
         indexer_private.score(total / nullif(n.norm, 0), 0) score
    WHERE total > 0 AND score >= f.min_score AND (f.id, sums.id) NOT IN (TABLE known);
END
$$;

-- Deletes what was said about documents that are gone.
CREATE FUNCTION indexer_private.forget_removed()
RETURNS void LANGUAGE sql AS $$
    DELETE FROM indexer_private.filter_matches
    WHERE NOT EXISTS (SELECT FROM indexer_private.documents d WHERE d.id = document_id);
    DELETE FROM indexer_private.filter_documents
    WHERE NOT EXISTS (SELECT FROM indexer_private.documents d WHERE d.id = document_id);
    DELETE FROM indexer_private.pair_feedback
    WHERE NOT EXISTS (SELECT FROM indexer_private.documents d WHERE d.id = document_id)
       OR NOT EXISTS (SELECT FROM indexer_private.documents d WHERE d.id = other_id);
$$;

CREATE PROCEDURE indexer.filter_add(
    name text, keys text[] DEFAULT NULL, texts text[] DEFAULT NULL, min_score float8 DEFAULT NULL,
    collection text DEFAULT NULL, language text DEFAULT NULL)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
#variable_conflict use_column
DECLARE
    default_min_score CONSTANT real := 0.08;
    own integer;
    example text;
BEGIN
    IF coalesce(length(btrim($1)), 0) = 0 OR length($1) > 200 THEN
        RAISE EXCEPTION 'a filter''s name must have 1 to 200 characters' USING ERRCODE = 'invalid_parameter_value';
    END IF;
    IF $4 NOT BETWEEN 0.001 AND 1 THEN
        RAISE EXCEPTION 'min_score must be from 0.001 to 1, not %', $4 USING ERRCODE = 'invalid_parameter_value';
    END IF;
    IF coalesce(cardinality(keys || texts), 0) = 0
       AND NOT EXISTS (SELECT FROM indexer_private.filters WHERE name = $1 COLLATE "C") THEN
        RAISE EXCEPTION 'a new filter needs an example: a key or a text' USING ERRCODE = 'invalid_parameter_value';
    END IF;
    PERFORM indexer_private.text_language('{}', $6);
    FOREACH example IN ARRAY coalesce(texts, '{}') LOOP
        -- An empty index has no language to analyse a text in.
        IF NOT EXISTS (SELECT FROM indexer_private.text_vector(example, $6))
           AND (indexer_private.passages(example) = '{}' OR indexer_private.text_language('{}', $6) IS NOT NULL) THEN
            RAISE EXCEPTION 'the text % has no word to look for', quote_nullable(left(example, 60))
                USING ERRCODE = 'invalid_parameter_value';
        END IF;
    END LOOP;

    INSERT INTO indexer_private.filters AS f (name, min_score, language, created)
    VALUES ($1, coalesce($4, default_min_score), $6, now())
    ON CONFLICT (name) DO UPDATE SET min_score = coalesce($4, f.min_score), language = coalesce($6, f.language)
    RETURNING id INTO own;
    INSERT INTO indexer_private.filter_documents
    SELECT DISTINCT own, indexer_private.known_document(key COLLATE "C", collection), 'example'
    FROM unnest(keys) key
    ON CONFLICT (filter_id, document_id) DO UPDATE SET role = 'example';
    INSERT INTO indexer_private.filter_texts
    SELECT own, sha256(convert_to(text, 'UTF8')), text FROM unnest(texts) text ON CONFLICT DO NOTHING;
END
$$;
COMMENT ON PROCEDURE indexer.filter_add IS
    'Makes a filter of example documents and texts, or adds them to it and changes its settings.';

CREATE PROCEDURE indexer.filter_remove(name text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    own CONSTANT integer := indexer_private.filter_id(name);
BEGIN
    DELETE FROM indexer_private.filters WHERE id = own;
    DELETE FROM indexer_private.filter_texts WHERE filter_id = own;
    DELETE FROM indexer_private.filter_documents WHERE filter_id = own;
    DELETE FROM indexer_private.filter_matches WHERE filter_id = own;
END
$$;
COMMENT ON PROCEDURE indexer.filter_remove IS 'Removes a filter with its examples, verdicts and matches.';

CREATE PROCEDURE indexer.filter_remove_text(name text, text text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    own CONSTANT integer := indexer_private.filter_id(name);
BEGIN
    DELETE FROM indexer_private.filter_texts
    WHERE filter_id = own AND digest = sha256(convert_to($2, 'UTF8'));
    IF NOT FOUND THEN
        RAISE EXCEPTION 'the filter % has no text %', quote_literal(name), quote_nullable(left($2, 60))
            USING ERRCODE = 'invalid_parameter_value';
    END IF;
END
$$;
COMMENT ON PROCEDURE indexer.filter_remove_text IS 'Takes an example text out of a filter.';

CREATE PROCEDURE indexer.judge_match(
    name text, key anycompatible, accepted boolean, collection text DEFAULT NULL)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    own CONSTANT integer := indexer_private.filter_id(name);
    document CONSTANT integer := indexer_private.known_document(key::text COLLATE "C", collection);
BEGIN
    IF accepted IS NULL THEN
        DELETE FROM indexer_private.filter_documents WHERE filter_id = own AND document_id = document;
        RETURN;
    END IF;
    INSERT INTO indexer_private.filter_documents AS e
    VALUES (own, document, CASE WHEN accepted THEN 'accepted' ELSE 'rejected' END)
    ON CONFLICT (filter_id, document_id) DO UPDATE SET role = excluded.role
    WHERE NOT (accepted AND e.role = 'example');
END
$$;
COMMENT ON PROCEDURE indexer.judge_match IS
    'Accepts (true) or rejects (false) a document for a filter, or takes it out of the filter (null).';

CREATE FUNCTION indexer.filter_preview(name text, k integer DEFAULT 10)
RETURNS TABLE (key text, title text, score real, matches boolean, collection text, id integer, url text)
LANGUAGE plpgsql STABLE SECURITY DEFINER ROWS 10 SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    own CONSTANT integer := indexer_private.filter_id(name);
BEGIN
    RETURN QUERY
    SELECT d.key COLLATE "default", d.title, s.score, s.score >= f.min_score, d.collection COLLATE "default",
           d.id, d.url
    FROM indexer_private.filter_vector(own) v
    CROSS JOIN indexer_private.search(
        v.term_ids, v.weights, k,
        ARRAY(SELECT document_id FROM indexer_private.filter_documents WHERE filter_id = own))
        WITH ORDINALITY s (id, score, place)
    JOIN indexer_private.filters f ON f.id = own
    JOIN indexer.documents d ON d.id = s.id
    ORDER BY place;
END
$$;
COMMENT ON FUNCTION indexer.filter_preview IS
    'The k best documents of the whole archive for a filter, other than those it is made of.';

REVOKE ALL ON ROUTINE
    indexer_private.filter_id, indexer_private.filter_vector, indexer_private.match_filters,
    indexer_private.forget_removed, indexer.filter_add, indexer.filter_remove,
    indexer.filter_remove_text, indexer.judge_match, indexer.filter_preview
FROM PUBLIC;
