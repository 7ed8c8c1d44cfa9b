"""qdrant-client's models as Edge's, and back. What we never send is refused, and not guessed at."""

from typing import Any

import qdrant_edge as edge
from qdrant_client.http import models


def to_point(point: models.PointStruct) -> edge.Point:
    named = point.vector if isinstance(point.vector, dict) else {"": point.vector}
    return edge.Point(point.id, {name: _to_vector(each) for name, each in named.items()}, point.payload)


def to_query(request: models.QueryRequest) -> edge.QueryRequest:
    query = request.query
    vector = query.nearest if isinstance(query, models.NearestQuery) else query
    return edge.QueryRequest(
        limit=request.limit or 10,
        query=edge.Query.Nearest(_to_vector(vector), using=request.using),
        filter=to_filter(request.filter) if request.filter else None,
        with_payload=bool(request.with_payload),
    )


def to_filter(among: models.Filter) -> edge.Filter:
    if among.should or among.min_should:
        raise NotImplementedError("a filter with alternatives")
    return edge.Filter(must=_to_conditions(among.must), must_not=_to_conditions(among.must_not))


def from_hits(hits: list[edge.ScoredPoint]) -> models.QueryResponse:
    points = [
        models.ScoredPoint(id=str(hit.id), version=hit.version, score=hit.score, payload=hit.payload)
        for hit in hits
    ]
    return models.QueryResponse(points=points)


def from_record(record: edge.Record, *, with_vector: bool = False) -> models.Record:
    """With the dense vector at most."""
    dense: Any = record.vector[""] if isinstance(record.vector, dict) else record.vector
    return models.Record(id=str(record.id), payload=record.payload, vector=dense if with_vector else None)


def _to_vector(vector: Any) -> Any:
    if isinstance(vector, models.SparseVector):
        return edge.SparseVector(vector.indices, vector.values)
    return vector


def _to_conditions(conditions: Any) -> list[Any]:
    return [_to_condition(condition) for condition in conditions or ()]


def _to_condition(condition: models.Condition) -> edge.FieldCondition | edge.HasIdCondition:
    match condition:
        case models.FieldCondition(key=key, match=models.MatchValue(value=value)):
            return edge.FieldCondition(key, edge.MatchValue(value))
        case models.FieldCondition(key=key, match=models.MatchAny(any=values)):
            return edge.FieldCondition(key, edge.MatchAny(values))
        case models.HasIdCondition(has_id=ids):
            return edge.HasIdCondition(set(ids))
    raise NotImplementedError(f"a filter with this {type(condition).__name__}")
