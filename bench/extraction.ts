// npx tsx bench/extraction.ts [accuracy] [speed] [growth] [--no-peers] [--fastest-peers]
// The first run takes a quarter of an hour: it installs the peers, has them read the pack and trains the fold models.
import { parseArgs } from 'node:util'
import { readTruth, sha1 } from '../training/extract/pack.ts'
import { printAccuracy } from './extraction/accuracy.ts'
import { printGrowth } from './extraction/growth.ts'
import { loadOurs } from './extraction/ours.ts'
import { loadPeers, rustPeer } from './extraction/peers.ts'
import { printSpeed } from './extraction/speed.ts'
import { sharedData } from './shared.ts'

const pack = sharedData('extraction/dev')
const { values, positionals } = parseArgs({ allowPositionals: true, strict: false })
// Every sample is the first pages in this order, which is the one that the pack's own figures use.
const truths = readTruth(pack)
  .map((truth) => ({ truth, rank: sha1(`t${truth.id}`) }))
  .sort((a, b) => (a.rank < b.rank ? -1 : 1))
  .map(({ truth }) => truth)
const ours = await loadOurs()
const peers = values['no-peers'] ? {} : values['fastest-peers'] ? rustPeer() : await loadPeers()
const parts = {
  speed: () => printSpeed(pack, truths, ours, peers),
  accuracy: () => printAccuracy(pack, truths, ours, peers),
  growth: printGrowth,
}
for (const [name, print] of Object.entries(parts)) {
  if (positionals.length === 0 || positionals.includes(name)) await print()
}
