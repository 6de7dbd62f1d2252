# From the repository's root: docker build -f docker/Dockerfile -t hibana .
ARG BASE_IMAGE=docker.io/library/node:26-slim

FROM ${BASE_IMAGE} AS build
WORKDIR /opt/hibana
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# COPY keeps modes, and a checkout may be private to its owner.
RUN node scripts/bundle.mjs \
  && npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
  && rm -r packages scripts tsconfig.json package-lock.json \
  && chmod -R a+rX . && chmod a+x bin/hibana.js

FROM ${BASE_IMAGE}
COPY --from=build /opt/hibana /opt/hibana
# A new volume takes its owner and mode from the folder that it covers.
RUN ln -s /opt/hibana/bin/hibana.js /usr/local/bin/hibana \
  && install -d -o 1000 -g 1000 -m 700 /var/lib/hibana/home /var/lib/hibana/work
ENV HIBANA_HOME=/var/lib/hibana/home
ENV HIBANA_WORK_DIR=/var/lib/hibana/work
# The base image's "node" user, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /var/lib/hibana/work
EXPOSE 7077 8080 15002
ENTRYPOINT ["hibana"]
CMD ["--help"]
