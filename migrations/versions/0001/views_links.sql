-- The public views on links.

CREATE VIEW indexer.links AS
SELECT source_id, target_id, kind, anchor, start_offset, end_offset, score,
       CASE WHEN kind <> 'related' THEN NULL
            WHEN score >= 0.9::real THEN 'near-duplicate'
            WHEN (SELECT l.target_id = ANY (m.target_ids) FROM indexer_private.mentions m
                  WHERE m.document_id = l.leader_id) THEN 'mentioned'
            WHEN (SELECT l.leader_id = ANY (m.target_ids) FROM indexer_private.mentions m
                  WHERE m.document_id = l.target_id) THEN 'mentions source'
            ELSE 'same subject' END AS relation
FROM (SELECT source_id, source_id AS leader_id, target_id, kind, anchor, start_offset, end_offset, score
      FROM indexer_private.links
      UNION ALL
      SELECT copy.document_id, copy.leader_id, target_id, kind, anchor, start_offset, end_offset, score
      FROM indexer_private.copies copy
      JOIN indexer_private.links l ON l.source_id = copy.leader_id) l
WHERE NOT EXISTS (SELECT FROM indexer_private.rejected_pairs r
                  WHERE r.document_id = l.leader_id AND r.other_id = l.target_id);
COMMENT ON VIEW indexer.links IS 'Hypertext links from one document to another, less rejected pairs.';
COMMENT ON COLUMN indexer.links.kind IS 'related: an entry in the short list beside a document.';
COMMENT ON COLUMN indexer.links.anchor IS 'Null for a related link, as are the offsets.';
COMMENT ON COLUMN indexer.links.relation IS
    'What the target of a related link is: near-duplicate, mentioned, mentions source or same subject.';
