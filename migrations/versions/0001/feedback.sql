-- The documents whose pair with this one a user has rejected, with all their copies.
CREATE FUNCTION indexer_private.rejected(id integer)
RETURNS integer[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    leaders integer[];
BEGIN
    id := coalesce((SELECT leader_id FROM indexer_private.copies WHERE document_id = id), id);
    leaders := ARRAY(SELECT DISTINCT other_id FROM indexer_private.rejected_pairs WHERE document_id = id);
    IF leaders = '{}' THEN
        RETURN leaders;
    END IF;
    RETURN leaders || ARRAY(SELECT document_id FROM indexer_private.copies WHERE leader_id = ANY (leaders));
END
$$;

REVOKE ALL ON FUNCTION indexer_private.rejected FROM PUBLIC;
