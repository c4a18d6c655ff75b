// npx tsx bench/extraction.ts [accuracy] [speed] [growth] [--full] [--alone]
// --full has the peers read the whole pack, which takes about ten minutes once. --alone leaves them out.
import { existsSync } from 'node:fs'
import { parseArgs } from 'node:util'
import { packageFile } from '../src/platform/package-files.ts'
import { readTruth, sha1 } from '../training/extract/pack.ts'
import { printAccuracy } from './extraction/accuracy.ts'
import { printGrowth } from './extraction/growth.ts'
import { loadOurs } from './extraction/ours.ts'
import { loadPeers } from './extraction/peers.ts'
import { printSpeed } from './extraction/speed.ts'

const pack = packageFile('../shared/benchmarks/extraction/dev')
if (!existsSync(pack)) {
  console.log('The extraction benchmark is skipped: ../shared is absent.')
  process.exit(0)
}

const { values, positionals } = parseArgs({
  options: { full: { type: 'boolean', default: false }, alone: { type: 'boolean' } },
  allowPositionals: true,
})
// Every sample is the first pages in this order, which is the one that the pack's own figures use.
const truths = readTruth(pack)
  .map((truth) => ({ truth, rank: sha1(`t${truth.id}`) }))
  .sort((a, b) => (a.rank < b.rank ? -1 : 1))
  .map(({ truth }) => truth)
const ours = await loadOurs()
const peers = values.alone ? {} : await loadPeers()
const parts = {
  speed: () => printSpeed(pack, truths, ours, peers),
  accuracy: () => printAccuracy(pack, truths, ours, peers, values.full),
  growth: printGrowth,
}
for (const [name, print] of Object.entries(parts)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue
  await print()
  console.log()
}
