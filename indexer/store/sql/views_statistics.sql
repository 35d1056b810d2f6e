-- The public view for statistics. Naming the terms makes reading all postings several times slower.

CREATE VIEW indexer.numbered_postings AS
SELECT p.document_id, p.term_id, u.term_id IS NULL AS productive,
       (SELECT spelling FROM indexer_private.spellings s WHERE s.term_id = p.term_id
        ORDER BY occurrences DESC, spelling LIMIT 1)
FROM indexer_private.postings p
LEFT JOIN indexer_private.unproductive_terms u ON u.term_id = p.term_id;
COMMENT ON VIEW indexer.numbered_postings IS 'The postings with a number for each term, for counting.';
COMMENT ON COLUMN indexer.numbered_postings.term_id IS 'A 64-bit hash of the base form.';
