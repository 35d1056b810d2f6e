-- The public queries for related documents. A single key may be of any type that reads as its text.
-- Naming a collation keeps that of a caller's column from meeting ours.

-- The id of the document with this key, or null.
CREATE FUNCTION indexer_private.document_id(wanted_key text, wanted_collection text)
RETURNS integer LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    ids CONSTANT integer[] := ARRAY(
        SELECT id FROM indexer_private.documents
        WHERE key = wanted_key COLLATE "C" AND (wanted_collection IS NULL OR collection_id = (
            SELECT c.id FROM indexer_private.collections c WHERE name = wanted_collection COLLATE "C")));
BEGIN
    IF cardinality(ids) > 1 THEN
        RAISE EXCEPTION 'the key % is in several collections (%); name one', quote_literal(wanted_key),
            (SELECT string_agg(collection, ', ' ORDER BY collection) FROM indexer.documents WHERE id = ANY(ids))
            USING ERRCODE = 'cardinality_violation';
    END IF;
    RETURN ids[1];
END
$$;

CREATE FUNCTION indexer_private.document_ids(keys text[], collection text)
RETURNS integer[] LANGUAGE sql STABLE AS $$
    SELECT ARRAY(SELECT DISTINCT id
                 FROM unnest(keys) key, indexer_private.document_id(key, collection) id
                 WHERE id IS NOT NULL)
$$;

CREATE FUNCTION indexer.similar_documents(
    key anycompatible, k integer DEFAULT 10, collection text DEFAULT NULL,
    within_collection text DEFAULT NULL, language text DEFAULT NULL,
    published_from date DEFAULT NULL, published_to date DEFAULT NULL, metadata jsonb DEFAULT NULL,
    ids integer[] DEFAULT NULL, min_score float8 DEFAULT 0, half_life float8 DEFAULT NULL,
    near_duplicates integer DEFAULT NULL, measure text DEFAULT 'score')
RETURNS TABLE (key text, title text, score real, sim2 integer, shared_terms text[], collection text,
               id integer, url text, published date, near_duplicate boolean, rank integer)
LANGUAGE sql STABLE SECURITY DEFINER ROWS 10 SET search_path = pg_catalog, pg_temp AS $$
    SELECT * FROM indexer_private.answer(
        array_remove(ARRAY[indexer_private.document_id(key::text COLLATE "C", collection)], NULL),
        '{}', '{}', '{}', NULL, k,
        within_collection COLLATE "default", language, published_from, published_to, metadata, ids,
        min_score, half_life, near_duplicates, measure)
$$;
COMMENT ON FUNCTION indexer.similar_documents IS
    'The k documents most related to one, best first. An unknown key gives no rows.';

CREATE FUNCTION indexer.similar_to_text(
    text text, k integer DEFAULT 10, text_language text DEFAULT NULL,
    within_collection text DEFAULT NULL, language text DEFAULT NULL,
    published_from date DEFAULT NULL, published_to date DEFAULT NULL, metadata jsonb DEFAULT NULL,
    ids integer[] DEFAULT NULL, min_score float8 DEFAULT 0, half_life float8 DEFAULT NULL,
    near_duplicates integer DEFAULT NULL, measure text DEFAULT 'score')
RETURNS TABLE (key text, title text, score real, sim2 integer, shared_terms text[], collection text,
               id integer, url text, published date, near_duplicate boolean, rank integer)
LANGUAGE sql STABLE SECURITY DEFINER ROWS 10 SET search_path = pg_catalog, pg_temp AS $$
    SELECT * FROM indexer_private.answer(
        '{}', array_remove(ARRAY[text], NULL), '{}', '{}', text_language, k,
        within_collection COLLATE "default", language, published_from, published_to, metadata, ids,
        min_score, half_life, near_duplicates, measure)
$$;
COMMENT ON FUNCTION indexer.similar_to_text IS
    'The k documents most related to a text that need not be in the archive, best first.';

CREATE FUNCTION indexer.similar_to_examples(
    keys text[] DEFAULT NULL, k integer DEFAULT 10, collection text DEFAULT NULL,
    texts text[] DEFAULT NULL, unlike text[] DEFAULT NULL,
    unlike_texts text[] DEFAULT NULL, text_language text DEFAULT NULL,
    within_collection text DEFAULT NULL, language text DEFAULT NULL,
    published_from date DEFAULT NULL, published_to date DEFAULT NULL, metadata jsonb DEFAULT NULL,
    ids integer[] DEFAULT NULL, min_score float8 DEFAULT 0, half_life float8 DEFAULT NULL,
    near_duplicates integer DEFAULT NULL, measure text DEFAULT 'score')
RETURNS TABLE (key text, title text, score real, sim2 integer, shared_terms text[], collection text,
               id integer, url text, published date, near_duplicate boolean, rank integer)
LANGUAGE sql STABLE SECURITY DEFINER ROWS 10 SET search_path = pg_catalog, pg_temp AS $$
    SELECT * FROM indexer_private.answer(
        indexer_private.document_ids(keys COLLATE "C", collection),
        ARRAY(SELECT one FROM unnest(texts) one WHERE one IS NOT NULL),
        indexer_private.document_ids(unlike COLLATE "C", collection),
        ARRAY(SELECT one FROM unnest(unlike_texts) one WHERE one IS NOT NULL), text_language, k,
        within_collection COLLATE "default", language, published_from, published_to, metadata, ids,
        min_score, half_life, near_duplicates, measure)
$$;
COMMENT ON FUNCTION indexer.similar_to_examples IS
    'The k documents most like some documents and texts, and unlike others. Unknown keys are ignored.';

REVOKE ALL ON FUNCTION
    indexer_private.document_id, indexer_private.document_ids, indexer.similar_documents,
    indexer.similar_to_text, indexer.similar_to_examples
FROM PUBLIC;
