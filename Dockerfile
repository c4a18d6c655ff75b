FROM node:22-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# `--build-arg OCR=true` keeps the packages that `ocr: true` needs.
ARG OCR=false
RUN if [ "$OCR" = true ]; then \
  npm install --save-prod --ignore-scripts --no-audit --no-fund tesseract.js @tesseract.js-data/kor @tesseract.js-data/eng; fi
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:22-slim
ENV NODE_ENV=production DOORNOTE_DATA_DIR=/var/lib/doornote
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/package.json /app/LICENSE /app/NOTICE ./
COPY --from=build /app/data data
COPY --from=build /app/dist dist
# 1000 is the base image's "node" user. Kubernetes can tell that a user is not root only from a number.
RUN install -d -o 1000 -g 1000 -m 700 /var/lib/doornote
USER 1000:1000
VOLUME /var/lib/doornote
EXPOSE 4000
HEALTHCHECK --interval=15s --timeout=5s --start-period=15s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:4000/health').then((reply) => process.exit(reply.ok ? 0 : 1))"]
# Beyond loopback a key is needed: set DOORNOTE_API_KEY, or mount a config with keys and name it in DOORNOTE_CONFIG.
ENTRYPOINT ["node", "dist/cli/main.js"]
CMD ["serve", "--host", "0.0.0.0"]
