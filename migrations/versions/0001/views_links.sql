-- The public views on links.

CREATE VIEW indexer.links AS
SELECT source_id, target_id, kind, anchor, start_offset, end_offset, score,
       CASE WHEN kind <> 'related' THEN NULL
            WHEN score >= indexer_private.near_duplicate_score()::real THEN 'near-duplicate'
            WHEN (SELECT l.target_id = ANY (m.target_ids) FROM indexer_private.mentions m
                  WHERE m.document_id = l.leader_id) THEN 'mentioned'
            WHEN (SELECT l.leader_id = ANY (m.target_ids) FROM indexer_private.mentions m
                  WHERE m.document_id = l.target_id) THEN 'mentions source'
            ELSE 'same subject' END AS relation
FROM (SELECT source.id AS source_id, leader_id, target_id, kind, anchor, score,
             start_offset + shift AS start_offset, end_offset + shift AS end_offset
      FROM indexer_private.links l
      -- With a join inside the union, a query for one document would read all copies.
      JOIN (SELECT id, id AS leader_id, 0 AS shift FROM indexer_private.documents
            UNION ALL
            -- A copy's body is its leader's, but for the white space around it.
            SELECT document_id, leader_id,
                   (SELECT sum(CASE WHEN d.id = leader_id THEN -1 ELSE 1 END
                               * (octet_length(body) - octet_length(ltrim(body, E' \t\n\r\f\013'))))::integer
                    FROM indexer_private.documents d WHERE d.id IN (document_id, leader_id))
            FROM indexer_private.copies) source ON source.leader_id = l.source_id) l
-- Unlike NOT EXISTS, this is no further relation for the planner to order.
WHERE (leader_id, target_id) NOT IN (SELECT document_id, other_id FROM indexer_private.rejected_pairs);
COMMENT ON VIEW indexer.links IS 'Hypertext links from one document to another, less rejected pairs.';
COMMENT ON COLUMN indexer.links.kind IS
    'inline: words of the source''s body. related: an entry in the short list beside a document.';
COMMENT ON COLUMN indexer.links.anchor IS
    'The characters of the body from start_offset to before end_offset, counted from 0. Null for a related link.';
COMMENT ON COLUMN indexer.links.relation IS
    'What the target of a related link is: near-duplicate, mentioned, mentions source or same subject.';

CREATE VIEW indexer.blocks AS
SELECT block ->> 0 AS kind, block ->> 1 AS value, nullif(block ->> 2, '') AS collection
FROM indexer_private.state, jsonb_array_elements(value #> '{settings,blocks}') AS block;
COMMENT ON VIEW indexer.blocks IS 'The anchors that carry no link, and the keys that no link leads to.';
