import { Redis } from 'iovalkey'
import { expect, vi } from 'vitest'
import { atEnd } from './at-end.ts'
import { freePort } from './free-port.ts'
import { startRedis } from './redis.ts'

export const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 })

const QUICK = { appendonly: 'no', 'repl-diskless-sync-delay': 0, 'repl-ping-replica-period': 1 }

async function startNode(options) {
  const server = await startRedis(options)
  const client = new Redis(server.url).on('error', () => {})
  atEnd(() => client.disconnect())
  return { ...server, client }
}

const several = (length, start) => Promise.all(Array.from({ length }, start))
const hostsOf = (nodes) => nodes.map(({ port }) => `127.0.0.1:${port}`).join()
const inSync = ({ client }, count) =>
  until(async () => expect((await client.info('replication')).match(/state=online/g)).toHaveLength(count))

/** A primary with two replicas, and three Sentinels. */
export async function startSentinels() {
  const primary = await startNode({ more: QUICK })
  const replicas = await several(2, () => startNode({ more: { ...QUICK, replicaof: ['127.0.0.1', primary.port] } }))
  // On a busy machine a failover may time out, and a second one would promote the other replica too.
  await replicas[1].client.config('SET', 'replica-priority', 0)
  await inSync(primary, 2)
  const lines = [
    `monitor main 127.0.0.1 ${primary.port} 2`,
    'down-after-milliseconds main 1000',
    'failover-timeout main 3000',
  ]
  const sentinels = await several(3, () =>
    startNode({ sentinelOf: lines.map((line) => `sentinel ${line}\n`).join('') }),
  )
  for (const { client } of sentinels) {
    await until(async () => expect(await client.info('sentinel')).toContain('slaves=2,sentinels=3'))
  }
  const switchOver = () => until(() => sentinels[0].client.call('sentinel', 'failover', 'main'))
  return { url: `redis+sentinel://${hostsOf(sentinels)}/main`, primary, replicas, switchOver }
}

/** Three primaries. `primary` has the counters' slot and two replicas. */
export async function startCluster({ password = '' } = {}) {
  const nodes = await several(5, async () => {
    const bus = await freePort()
    const cluster = { 'cluster-enabled': 'yes', 'cluster-port': bus, 'cluster-node-timeout': 1000 }
    return { ...(await startNode({ password, more: { ...QUICK, ...cluster, masterauth: password } })), bus }
  })
  const [primaries, replicas] = [nodes.slice(0, 3), nodes.slice(3)]
  const SHARE = 5462
  for (const [at, { client }] of primaries.entries()) {
    await client.call('cluster', 'set-config-epoch', at + 1)
    await client.call('cluster', 'addslotsrange', at * SHARE, Math.min((at + 1) * SHARE, 16_384) - 1)
  }
  for (const [at, { client }] of nodes.entries()) {
    for (const { port, bus } of nodes.slice(at + 1)) await client.call('cluster', 'meet', '127.0.0.1', port, bus)
  }
  const primary = primaries[Math.floor((await nodes[0].client.call('cluster', 'keyslot', 'counters')) / SHARE)]
  const id = await primary.client.call('cluster', 'myid')
  for (const { client } of replicas) await until(() => client.call('cluster', 'replicate', id))
  await inSync(primary, 2)
  for (const { client } of nodes) {
    await until(async () => expect(await client.call('cluster', 'info')).toContain('cluster_state:ok'))
    await until(async () => expect(await client.call('cluster', 'replicas', id)).toHaveLength(2))
  }
  const switchOver = () => replicas[0].client.call('cluster', 'failover')
  return { url: `redis+cluster://${password && `:${password}@`}${hostsOf(nodes)}`, primary, replicas, switchOver }
}
