-- The public views on clusters.

-- The join inside the union makes a join by document read all copies. Outside it, as in `links`,
-- it would make each look-up by cluster read all documents.
CREATE VIEW indexer.cluster_members AS
SELECT cluster_id, document_id, centrality FROM indexer_private.cluster_members
UNION ALL
SELECT m.cluster_id, copy.document_id, m.centrality
FROM indexer_private.copies copy
JOIN indexer_private.cluster_members m ON m.document_id = copy.leader_id
JOIN indexer_private.clusters c ON c.id = m.cluster_id AND c.method = 'topics';
COMMENT ON VIEW indexer.cluster_members IS
    'The documents of each cluster. A member of a subtopic is also listed under its topic.';
COMMENT ON COLUMN indexer.cluster_members.centrality IS 'Higher is more typical of the cluster.';

CREATE VIEW indexer.clusters AS
SELECT c.id, c.method, c.parent_id, coalesce(own.label, c.label) AS label,
       (SELECT count(*)::integer FROM indexer.cluster_members m WHERE m.cluster_id = c.id) AS size,
       c.key_terms,
       ARRAY(SELECT d.id
             FROM (SELECT document_id, centrality FROM indexer_private.cluster_members m
                   WHERE cluster_id = c.id AND (c.method = 'topics' OR NOT EXISTS (
                       SELECT FROM indexer_private.copies copy
                       JOIN indexer_private.cluster_members l ON l.document_id = copy.leader_id
                       WHERE copy.document_id = m.document_id AND l.cluster_id = c.id))
                   ORDER BY centrality DESC FETCH FIRST 5 ROWS WITH TIES) m
             JOIN indexer_private.documents d ON d.id = m.document_id
             ORDER BY m.centrality DESC, d.key, d.collection_id LIMIT 5) AS central_ids,
       own.label IS NOT NULL AS labelled_by_user, c.score
FROM indexer_private.clusters c
LEFT JOIN indexer_private.cluster_labels own ON own.cluster_id = c.id;
COMMENT ON VIEW indexer.clusters IS 'Labelled groups of documents. The nightly method is topics.';
COMMENT ON COLUMN indexer.clusters.id IS 'Never given to another cluster.';
COMMENT ON COLUMN indexer.clusters.parent_id IS 'Null for a cluster at the top level.';
COMMENT ON COLUMN indexer.clusters.key_terms IS 'What sets it apart from its siblings, best first.';
COMMENT ON COLUMN indexer.clusters.central_ids IS 'Up to five documents, the most typical first.';
COMMENT ON COLUMN indexer.clusters.score IS 'The method''s own rating of the cluster, if it has one.';

CREATE VIEW indexer.unassigned AS
SELECT given.method, given.document_id
FROM (SELECT 'topics' AS method, id AS document_id FROM indexer_private.documents
      UNION ALL
      SELECT method, document_id FROM indexer_private.cluster_inputs) given
LEFT JOIN indexer_private.copies copy ON copy.document_id = given.document_id AND given.method = 'topics'
WHERE NOT EXISTS (SELECT FROM indexer_private.cluster_members m
                  JOIN indexer_private.clusters c ON c.id = m.cluster_id
                  WHERE m.document_id = coalesce(copy.leader_id, given.document_id) AND c.method = given.method);
COMMENT ON VIEW indexer.unassigned IS 'The documents that a method was given and put in no cluster.';
