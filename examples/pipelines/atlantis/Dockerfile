# Atlantis, with every engine guarded. First build the image
# "steadyplan" from the Dockerfile at the top of the repository.
ARG ATLANTIS_IMAGE=ghcr.io/runatlantis/atlantis:latest

FROM ${ATLANTIS_IMAGE}
USER root
COPY --from=steadyplan /usr/local/bin/steadyplan /usr/local/bin/

# The engines of the image.
COPY guard-engines guard-project /usr/local/bin/
RUN guard-engines /usr/local/bin /opt/guarded
ENV PATH=/opt/guarded:$PATH

# Those that Atlantis downloads. Leave downloads on: without them it ignores
# a range in required_version, and takes its default engine.
COPY repos.yaml /etc/atlantis/repos.yaml
ENV ATLANTIS_REPO_CONFIG=/etc/atlantis/repos.yaml
USER atlantis
