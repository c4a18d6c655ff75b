// Loaded into the gateway's process. On SIGUSR2 it collects, and prints what the process still holds.
import { fstatSync, readdirSync } from 'node:fs'
import { isMainThread } from 'node:worker_threads'

function isSocket(descriptor) {
  try {
    return fstatSync(Number(descriptor)).isSocket()
  } catch {
    return false
  }
}

async function report() {
  // Finalizers run between collections, and free more.
  for (let round = 0; round < 3; round++) await new Promise((resolve) => setTimeout(resolve, 20, globalThis.gc()))
  const { heapUsed, external, rss } = process.memoryUsage()
  const sockets = readdirSync('/dev/fd').filter(isSocket).length
  process.stderr.write(`held ${JSON.stringify({ bytes: heapUsed + external, resident: rss, sockets })}\n`)
}

if (isMainThread) process.on('SIGUSR2', report)
