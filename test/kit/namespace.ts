import { spawnSync } from 'node:child_process'
import { networkInterfaces } from 'node:os'

/** Whether this process can reach nothing but loopback. */
export const isIsolated = () => Object.keys(networkInterfaces()).every((name) => name === 'lo')

/** Runs a command in a network namespace that has only loopback, and gives its exit code. Linux only. */
export function runIsolated(command, ...args) {
  const asRoot = process.getuid() === 0 ? [] : ['--map-root-user']
  const inside = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh', command, ...args]
  const { status, error } = spawnSync('unshare', [...asRoot, '--net', ...inside], { stdio: 'inherit' })
  if (error) throw new Error(`A network namespace needs Linux, unshare and ip: ${error.message}`)
  return status ?? 1
}
