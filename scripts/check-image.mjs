// Checks the Dockerfile where there is no Docker: carries out its steps in a scratch folder, starts the result as the
// image's user, runs its health check and stops it. It needs Linux, and root to change user.
// This machine's Node stands in for the base image, and the server listens on a free loopback port.
import assert from 'node:assert/strict'
import { execSync, spawn, spawnSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { basename, join, posix } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

const DEADLINE_MS = 60_000
const project = join(import.meta.dirname, '..')

function linesOf(file) {
  const lines = readFileSync(join(project, file), 'utf8')
    .replace(/\\\r?\n/g, ' ')
    .split('\n')
  return lines.map((line) => line.trim()).filter((line) => line && !line.startsWith('#'))
}

function copyContext(folder) {
  const [first, ...exceptions] = linesOf('.dockerignore')
  assert(
    first === '*' && exceptions.every((line) => /^![\w.-]+$/.test(line)),
    '.dockerignore must be * and !NAME lines',
  )
  for (const name of readdirSync(project).filter((entry) => exceptions.includes(`!${entry}`))) {
    cpSync(join(project, name), join(folder, name), { recursive: true })
  }
}

/** Moves the absolute paths in a command or a value into the stage's folder. */
const within = (stage, text) => text.replace(/(^|\s)\//g, `$1${stage.root}/`)
const pathIn = (stage, path) => join(stage.root, posix.resolve(stage.workdir, path))

/** Carries out the Dockerfile, and gives its last stage. */
function build(scratch) {
  const context = { root: join(scratch, 'context'), workdir: '/' }
  copyContext(context.root)
  const stages = new Map()
  let stage

  const steps = {
    FROM(text) {
      const name = / AS (\S+)$/.exec(text)?.[1] ?? 'image'
      stage = { root: join(scratch, name), workdir: '/', env: {}, user: '0:0', entrypoint: [] }
      stages.set(name, stage)
    },
    WORKDIR(text) {
      stage.workdir = text
      mkdirSync(pathIn(stage, '.'), { recursive: true })
    },
    ENV(text) {
      for (const [, name, value] of text.matchAll(/(\w+)=(\S+)/g)) stage.env[name] = within(stage, value)
    },
    COPY(text) {
      const [, from, paths] = /^(?:--from=(\S+) )?(.*)$/.exec(text)
      const sources = paths.split(/\s+/)
      const target = sources.pop()
      for (const source of sources) {
        const to = pathIn(stage, target.endsWith('/') ? target + basename(source) : target)
        cpSync(pathIn(from ? stages.get(from) : context, source), to, { recursive: true, verbatimSymlinks: true })
      }
    },
    RUN(text) {
      const env = { ...process.env, ...stage.env }
      execSync(within(stage, text), { cwd: pathIn(stage, '.'), env, stdio: 'inherit' })
    },
    USER: (text) => Object.assign(stage, { user: text }),
    VOLUME: (text) => Object.assign(stage, { volume: pathIn(stage, text) }),
    EXPOSE: (text) => Object.assign(stage, { port: text }),
    HEALTHCHECK: (text) => Object.assign(stage, { healthCheck: JSON.parse(text.slice(text.indexOf('['))) }),
    ENTRYPOINT: (text) => Object.assign(stage, { entrypoint: JSON.parse(text) }),
    CMD: (text) => Object.assign(stage, { command: JSON.parse(text) }),
  }

  for (const line of linesOf('Dockerfile')) {
    const [, instruction, text] = /^(\S+)\s*(.*)$/.exec(line)
    assert(Object.hasOwn(steps, instruction), `This script cannot carry out ${instruction}. Add it to the steps.`)
    console.log(`> ${line}`)
    steps[instruction](text)
  }
  return stage
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await new Promise((resolve) => server.close(resolve))
  return String(port)
}

async function run(image) {
  const [uid, gid] = image.user.split(':').map(Number)
  assert(uid > 0 && gid > 0, 'USER must be UID:GID, and not root')
  const port = await freePort()
  const env = { PATH: process.env.PATH, ...image.env, DOORNOTE_API_KEY: randomUUID(), DOORNOTE_KEYLESS: 'off' }
  const options = { cwd: pathIn(image, '.'), env, uid, gid }
  const onLoopback = (words) =>
    words.map((word) => word.replace('0.0.0.0', '127.0.0.1').replace(`:${image.port}/`, `:${port}/`))
  const [checker, ...checkArgs] = onLoopback(image.healthCheck)
  assert(checkArgs.join().includes(`:${port}/health`), 'HEALTHCHECK must ask for /health on the exposed port')
  const isHealthy = () => spawnSync(checker, checkArgs, { ...options, timeout: DEADLINE_MS }).status === 0
  assert(!isHealthy(), 'The health check passes with no server')

  const [program, ...args] = onLoopback([...image.entrypoint, ...image.command, '--port', port])
  const server = spawn(program, args, { ...options, stdio: 'inherit', timeout: DEADLINE_MS, killSignal: 'SIGKILL' })
  const exit = once(server, 'exit')
  try {
    while (!isHealthy()) {
      assert(server.exitCode === null && server.signalCode === null, 'The server ended before it was healthy')
      await sleep(250)
    }
  } finally {
    server.kill('SIGTERM')
  }
  assert.deepEqual(await exit, [0, null], 'The server must end with 0 on SIGTERM')
  assert(readdirSync(image.volume).length > 0, 'The server keeps no data in the volume')
  console.log(`The image's steps work: healthy as user ${uid}, data in the volume, and a clean stop.`)
}

assert(process.getuid?.() === 0, "Run this as root: it starts the server as the image's user")
const scratch = mkdtempSync(join(tmpdir(), 'doornote-image-'))
try {
  chmodSync(scratch, 0o755)
  await run(build(scratch))
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
