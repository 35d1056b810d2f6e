"""The topics, as far as they are published."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from indexer.hypertext.site.catalogue import Entry, Topic
from indexer.publishing.columns import columns
from indexer.publishing.graph import Shown
from indexer.publishing.site.labels import label_documents
from indexer.store.database import Connection

_TOPICS = """SELECT id, parent_id, label, key_terms, labelled_by_user FROM indexer.clusters
             WHERE method = 'topics' ORDER BY parent_id NULLS FIRST, id"""
_MEMBERS = """indexer.cluster_members
              WHERE cluster_id IN (SELECT id FROM indexer.clusters WHERE method = 'topics')"""


def load_topics(
    connection: Connection, shown: Shown, entries: Mapping[int, Entry], unnamed: str
) -> tuple[list[Topic], dict[int, Topic]]:
    """The top level, largest first, and each document's narrowest topic.

    A stored label may speak of any member, and a user's may too. So where a topic has unpublished
    members, it and its siblings are labelled anew from the published ones.
    """
    types = {"cluster_id": np.int32, "document_id": np.int32, "centrality": np.float32}
    clusters, ids, centralities = columns(connection, _MEMBERS, **types)
    places = np.full(len(shown.stand_ins), -1)
    places[shown.ids] = np.arange(len(shown.ids))
    is_shown = places[ids] >= 0
    is_copy = ~np.isin(ids, shown.stand_ins)
    partial = set(clusters[~is_shown].tolist())
    order = np.lexsort((places[ids], -centralities, is_copy))
    order = order[is_shown[order]]
    members = defaultdict(list)
    for cluster, document in zip(clusters[order].tolist(), ids[order].tolist(), strict=True):
        members[cluster].append(document)

    rows = connection.execute(_TOPICS).fetchall()
    families = {parent for number, parent, *_ in rows if number in partial}
    rows = [row for row in rows if row[0] in members]
    anew = {number: parent or 0 for number, parent, *_ in rows if parent in families}
    groups = [members[number] for number in anew]
    found = label_documents(connection, groups, list(anew.values())) if anew else []
    labels = dict(zip(anew, found, strict=True))

    topics: dict[int, Topic] = {}
    narrowest: dict[int, Topic] = {}
    for number, parent, label, terms, is_users in rows:
        if number in labels and (number in partial or not is_users):
            label, terms = labels[number].text, labels[number].key_terms
        own = [entries[document] for document in members[number]]
        topic = Topic(number, label or f"{unnamed} {number}", list(terms), own, topics.get(parent))
        if topic.parent and len(own) == len(topic.parent.members):
            continue
        topics[number] = topic
        narrowest |= dict.fromkeys(members[number], topic)
    by_size = sorted(topics.values(), key=lambda topic: (-len(topic.members), topic.label))
    for topic in by_size:
        if topic.parent:
            topic.parent.children.append(topic)
    return [topic for topic in by_size if not topic.parent], narrowest
