global:
  imageRegistry: "" # Put before every image's repository, such as registry.example.com/mirror.
  imagePullSecrets: [] # Names of Secrets for that registry.
  storageClass: "" # For every volume. Empty means the cluster's default.
  fixedIds: true # Set each pod's user and group. Turn it off on OpenShift, which assigns its own.

secrets:
  # Required. Holds FRONTDESK_API_KEY, FRONTDESK_SIGNING_KEY, FRONTDESK_QDRANT_API_KEY and POSTGRES_PASSWORD.
  # Any other key in it, such as OPENAI_API_KEY, reaches the three services as a variable.
  existingSecret: ""

image: # Built from deploy/Dockerfile.
  repository: frontdesk # Without the registry, if global.imageRegistry is set.
  tag: "0.3.0" # A fixed tag.

model:
  name: ollama_chat/qwen3:4b-instruct # A LiteLLM name, or "none" to answer by quoting.
  apiBase: "" # The address of an outside model, when ollama.enabled is false.
  context: 8192 # In tokens.

demo: false # Load a made-up shop, at which anyone can sign in. Turning this off removes it.
profile: "" # The company's profile, as TOML. Pass it with --set-file profile=profile.toml.
env: {} # Other settings of the three services, such as FRONTDESK_ALLOWED_ORIGINS. They win over the chart's own.
volumes: [] # More volumes for the three services, such as a private CA, or documents under env.FRONTDESK_SOURCE_ROOTS.
volumeMounts: [] # Where those are mounted.

api: # Chat, the widget and the console.
  replicas: 2 # The least number, when autoscaling.
  maxReplicas: 0 # Above replicas, this turns on autoscaling at 70% of the CPU request.
  resources: { requests: { cpu: "1", memory: 1536Mi }, limits: { memory: 3Gi } } # Attachments are parsed here, and /v1/checks may load the built-in judge.
  nodeSelector: {} # Labels that a node must have.
  tolerations: [] # Taints that it may have.

worker: # Memory, summaries, notices, the mailbox and Chatwoot.
  replicas: 1 # The least number, when autoscaling.
  maxReplicas: 0 # Above replicas, this turns on autoscaling.
  resources: { requests: { cpu: 250m, memory: 1Gi }, limits: { memory: 2Gi } } # It answers by e-mail and in Chatwoot.
  nodeSelector: {} # Labels that a node must have.
  tolerations: [] # Taints that it may have.

ingest: # Documents.
  replicas: 1 # The least number, when autoscaling.
  maxReplicas: 0 # Above replicas, this turns on autoscaling.
  resources: { requests: { cpu: 500m, memory: 1Gi }, limits: { memory: 4Gi } } # A parser may take 1.5 GB.
  nodeSelector: {} # Labels that a node must have.
  tolerations: [] # Taints that it may have.

ollama:
  enabled: true # False for an outside model: see model.apiBase.
  image: # With AMD GPUs, "-rocm" is added to the tag.
    repository: ollama/ollama # Without the registry.
    tag: "0.32.15" # A fixed tag.
  replicas: 1 # Each has its own copy of the model.
  pull: true # Download the model at start, unless the volume has it.
  storage: 30Gi # For each replica. Kubernetes lets a release set this only once.
  existingClaim: "" # A volume to use instead, with blobs/ and manifests/ in its models/ folder.
  gpu:
    vendor: none # none, nvidia or amd. Requests the GPUs, and tolerates the vendor's taint.
    count: 1 # For each replica.
    runtimeClassName: "" # "nvidia" where that runtime is not the default, as on k3s.
    groups: [] # For AMD: the numeric ids of the host's render and video groups.
  env: {} # Ollama's own variables, such as HTTPS_PROXY, or LLAMA_ARG_CACHE_RAM (MiB of cached prompts; 1024).
  resources: { requests: { cpu: "2", memory: 6Gi }, limits: { cpu: "4", memory: 8Gi } } # The CPU limit sets its threads.
  nodeSelector: {} # Labels that a node must have.
  tolerations: [] # Taints that it may have.

qdrant:
  enabled: true # False for an outside Qdrant.
  url: "" # That Qdrant's address.
  image: # The build that runs without root.
    repository: qdrant/qdrant # Without the registry.
    tag: v1.20.2-unprivileged # A fixed tag.
  replicas: 1 # Three or more make a cluster, with two copies of each shard. Never lower it.
  storage: 10Gi # For each replica, and not on NFS. Set only once.
  resources: { requests: { cpu: 250m, memory: 512Mi }, limits: { memory: 2Gi } } # Requests and limits.
  nodeSelector: {} # Labels that a node must have.
  tolerations: [] # Taints that it may have.

postgres:
  enabled: true # False for an outside PostgreSQL. The Secret then holds FRONTDESK_DATABASE_URL.
  image: # Another major version cannot open the volume: back up and restore instead.
    repository: postgres # Without the registry.
    tag: "17.11" # A fixed tag.
  storage: 20Gi # Set only once.
  resources: { requests: { cpu: 250m, memory: 512Mi }, limits: { memory: 2Gi } } # Requests and limits.
  nodeSelector: {} # Labels that a node must have.
  tolerations: [] # Taints that it may have.

host: "" # The public name, such as support.example.com. An Ingress or a Gateway needs it.
trustedProxies: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16] # Behind either, networks whose X-Forwarded-For is believed.

ingress:
  enabled: false # Route the host to the API.
  className: "" # Empty means the cluster's default.
  tlsSecret: "" # The Secret with the host's certificate. Empty means plain HTTP.
  annotations: {} # Added to the chart's own, which keep ingress-nginx from buffering replies.

gateway:
  parentRefs: [] # Gateways to attach an HTTPRoute to, such as [{name: public, namespace: edge}]. They serve HTTPS.

networkPolicy:
  enabled: true # Only Frontdesk's own pods may reach PostgreSQL, Qdrant and Ollama.
  clients: [] # Peers that may reach the services' port, such as the ingress controller and Prometheus. Empty means all.
  restrictEgress: false # Let pods reach only each other, the cluster's DNS and what is named below.
  dnsNamespace: kube-system # Where that DNS runs. On OpenShift: openshift-dns.
  mail: [] # Peers that hold the IMAP, SMTP and OAuth2 servers, such as [{ipBlock: {cidr: 10.0.5.0/24}}].
  companyApi: [] # Peers that serve the profile's actions and look-ups. A URL with an IPv4 address needs none.
  extraEgress: [] # Egress rules for anything else, such as an outside database.

monitoring:
  enabled: false # A ServiceMonitor, alert rules and a Grafana dashboard. Needs the Prometheus operator.
  labels: {} # What your Prometheus selects them by.

backup:
  enabled: false # A CronJob that writes backups to a volume of its own.
  schedule: "17 3 * * *" # In cron's notation.
  keep: 14 # Older backups are deleted. An erased customer stays in them until then.
  storage: 20Gi # That volume's size. It outlives the release.
