"""OpenTelemetry traces: FastAPI's span for each request, and ours for a turn's stages and for jobs."""

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import Span, SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

# These can hold a customer's id or words. The route's pattern stays.
PERSONAL = ("url.path", "url.query", "client.address", "user_agent.original")


class _Blanking(SpanProcessor):
    def on_start(self, span: Span, parent_context: Context | None = None) -> None:
        span.set_attributes({name: "" for name in PERSONAL if name in (span.attributes or {})})


def set_up_tracing(collector: str, service: str) -> TracerProvider:
    provider = TracerProvider(resource=Resource.create({"service.name": service}))
    provider.add_span_processor(_Blanking())
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(f"{collector}/v1/traces")))
    trace.set_tracer_provider(provider)
    return provider
