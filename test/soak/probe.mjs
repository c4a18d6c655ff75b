// Loaded into the gateway's process. On SIGUSR2 it collects, and prints what the process still holds, besides code.
import { subscribe } from 'node:diagnostics_channel'
import { fstatSync, readdirSync } from 'node:fs'
import { getHeapCodeStatistics } from 'node:v8'
import { isMainThread } from 'node:worker_threads'

const children = new Set()
subscribe('child_process', ({ process: child }) => children.add(child.on('exit', () => children.delete(child))))

/** The pipes to a child process are sockets too. */
const pipesOf = (child) => Number(child.connected) + child.stdio.filter((pipe) => pipe && !pipe.destroyed).length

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
  // V8 goes on compiling as rare paths grow hot, by about 4 MB in a long run.
  const code = getHeapCodeStatistics()
  const bytes = heapUsed + external - code.code_and_metadata_size - code.bytecode_and_metadata_size
  const pipes = [...children].reduce((sum, child) => sum + pipesOf(child), 0)
  const sockets = readdirSync('/dev/fd').filter(isSocket).length - pipes
  process.stderr.write(`held ${JSON.stringify({ bytes, resident: rss, sockets, processes: children.size })}\n`)
}

if (isMainThread) process.on('SIGUSR2', report)
