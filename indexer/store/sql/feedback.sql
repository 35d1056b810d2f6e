-- Verdicts on pairs. What writes is a procedure, which `grant_read` does not grant. Its default
-- privileges do cover procedures, so a migration that adds one must revoke it from the readers.

-- The id of the document with this key, which must exist.
CREATE FUNCTION indexer_private.known_document(key text, collection text)
RETURNS integer LANGUAGE plpgsql STABLE AS $$
DECLARE
    id CONSTANT integer := indexer_private.document_id(key, collection);
BEGIN
    IF id IS NULL THEN
        RAISE EXCEPTION 'there is no document with the key %', quote_nullable(key)
            USING ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN id;
END
$$;

-- A document and all that have the same text.
CREATE FUNCTION indexer_private.group_of(id integer)
RETURNS integer[] LANGUAGE sql STABLE AS $$
    SELECT d.leader || ARRAY(SELECT document_id FROM indexer_private.copies WHERE leader_id = d.leader)
    FROM indexer_private.with_leaders(ARRAY[$1]) d
$$;

CREATE PROCEDURE indexer.judge_pair(
    key anycompatible, other_key anycompatible, accepted boolean,
    collection text DEFAULT NULL, other_collection text DEFAULT NULL)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    one CONSTANT integer := indexer_private.known_document(key::text COLLATE "C", collection);
    other CONSTANT integer := indexer_private.known_document(
        other_key::text COLLATE "C", coalesce(other_collection, collection));
    ones CONSTANT integer[] := indexer_private.group_of(one);
    others CONSTANT integer[] := indexer_private.group_of(other);
BEGIN
    IF other = ANY (ones) AND accepted IS NOT NULL THEN
        RAISE EXCEPTION '% and % are the same text, so they are no pair',
            quote_literal(key), quote_literal(other_key) USING ERRCODE = 'invalid_parameter_value';
    END IF;
    DELETE FROM indexer_private.pair_feedback
    WHERE document_id = ANY (ones) AND other_id = ANY (others)
       OR document_id = ANY (others) AND other_id = ANY (ones);
    INSERT INTO indexer_private.pair_feedback
    SELECT a, b, accepted, now() FROM (VALUES (one, other), (other, one)) _ (a, b)
    WHERE accepted IS NOT NULL ORDER BY a
    ON CONFLICT (document_id, other_id) DO UPDATE SET accepted = excluded.accepted, given = excluded.given;
END
$$;
COMMENT ON PROCEDURE indexer.judge_pair IS
    'Accepts (true) or rejects (false) a pair of documents, or takes the verdict back (null).';

REVOKE ALL ON ROUTINE
    indexer_private.known_document, indexer_private.group_of, indexer.judge_pair
FROM PUBLIC;
