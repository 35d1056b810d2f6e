-- The public views on clusters.

CREATE VIEW indexer.cluster_members AS
SELECT cluster_id, document_id FROM indexer_private.cluster_members
UNION ALL
SELECT m.cluster_id, copy.document_id
FROM indexer_private.copies copy
JOIN indexer_private.cluster_members m ON m.document_id = copy.leader_id;
COMMENT ON VIEW indexer.cluster_members IS 'The documents of each cluster.';

CREATE VIEW indexer.clusters AS
SELECT id, method, parent_id, label,
       (SELECT count(*)::integer FROM indexer.cluster_members m WHERE m.cluster_id = c.id) AS size
FROM indexer_private.clusters c;
COMMENT ON VIEW indexer.clusters IS 'Labelled groups of documents. The nightly method is topics.';
COMMENT ON COLUMN indexer.clusters.parent_id IS 'Null for a cluster at the top level.';
