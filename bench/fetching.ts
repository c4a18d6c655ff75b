// How long the event loop stalls while large pages are read, and how time and memory grow with a page's size.
// The site and each case run in processes of their own, so that neither is counted in another's figures.
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'

const MB = 1024 * 1024
const STALL_TARGET_MS = 20
const USUAL_BYTES = 0.5 * MB

const start = (name, ...args) => fork(fileURLToPath(new URL(`fetching/${name}.ts`, import.meta.url)), args)

async function replyOf(child) {
  const [reply] = await Promise.race([once(child, 'message'), once(child, 'exit')])
  if (typeof reply !== 'object' || !reply) throw new Error('a process of the benchmark failed')
  return reply
}

const site = start('site')
const { origin } = await replyOf(site)
const measure = (shape, bytes, reads, atOnce) =>
  replyOf(start('reader', JSON.stringify({ url: `${origin}/${shape}/${bytes}`, reads, atOnce })))
const row = (...cells) => console.log(`| ${cells.map((cell) => cell.toFixed?.(1) ?? cell).join(' | ')} |`)

try {
  console.log(`Longest stall while 5 MB pages are read, three at once, and cached (target: ${STALL_TARGET_MS} ms).`)
  console.log('CPU is the work done by the main thread in one stall. The clock adds waits for a core or the disk.\n')
  row('Page', 'Stall, CPU (ms)', 'Stall, by the clock (ms)')
  row('---', '---', '---')
  for (const shape of ['article', 'korean', 'korean-gzip', 'table', 'nested', 'json', 'pdf']) {
    const { running, clock } = await measure(shape, 5 * MB, shape === 'pdf' ? 3 : 6, 3)
    row(shape, running, clock)
  }

  console.log("\nCPU for one read, and growth of peak memory, at 0.5 MB and at 5 MB, without the reader's process.\n")
  row('Page', 'CPU 1x (ms)', 'CPU 10x (ms)', 'Ratio', 'Memory 1x (MB)', 'Memory 10x (MB)')
  row('---', '---', '---', '---', '---', '---')
  for (const shape of ['article', 'korean', 'table', 'nested', 'json', 'pdf']) {
    // Ten times the usual PDF has to stay within the limit on pages.
    const bytes = shape === 'pdf' ? USUAL_BYTES / 4 : USUAL_BYTES
    const [usual, large] = [await measure(shape, bytes, 6, 1), await measure(shape, bytes * 10, 2, 1)]
    const name = shape === 'pdf' ? 'pdf (a quarter of the size)' : shape
    row(name, usual.cpu, large.cpu, large.cpu / usual.cpu, usual.memory, large.memory)
  }

  console.log('\nSmall pages, which are read without a worker.\n')
  row('Page', 'CPU, from the site (ms)', 'CPU, from the cache (ms)', 'Stall, CPU (ms)')
  row('---', '---', '---', '---')
  for (const [shape, kilobytes] of [
    ['article', 20],
    ['article', 120],
    ['table', 120],
    ['nested', 120],
  ]) {
    const { cpu, cachedCpu, running } = await measure(shape, kilobytes * 1024, 100, 1)
    row(`${shape}, ${kilobytes} KB`, cpu.toFixed(2), cachedCpu.toFixed(2), running)
  }
} finally {
  site.kill()
}
