FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY locks locks
RUN pip install --no-cache-dir --require-hashes -r locks/uv.txt \
 && uv venv /opt/frontdesk \
 && uv pip install --no-cache --python /opt/frontdesk --require-hashes --compile-bytecode -r locks/image.txt
COPY . .
RUN uv pip install --no-cache --python /opt/frontdesk --no-deps --no-build-isolation --compile-bytecode .

# To change the embedding model, name both the old and the new one, so that the old index serves meanwhile.
ARG EMBEDDING_MODELS="Xenova/all-MiniLM-L6-v2"
RUN for model in $EMBEDDING_MODELS; do \
      HF_HOME=/opt/models /opt/frontdesk/bin/python -c \
        "import sys; from services.provision.embedders import embedding_folder; embedding_folder(sys.argv[1])" "$model" || exit 1; \
    done \
 && HF_HOME=/opt/models /opt/frontdesk/bin/python -c "from services.provision.judge import judge_folder; judge_folder()" \
 && chmod -R a+rX /opt/models /opt/frontdesk

FROM python:3.11-slim-bookworm
COPY --from=build /opt /opt
# Only /tmp is written to, so any uid works, on a read-only root.
ENV PATH=/opt/frontdesk/bin:$PATH HOME=/tmp HF_HOME=/opt/models HF_HUB_OFFLINE=1 PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /tmp
EXPOSE 8080
CMD ["frontdesk", "serve", "api", "--host", "0.0.0.0"]
