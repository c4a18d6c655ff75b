import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { withProfileRegion } from '../../src/models/providers/aws-region.ts'
import { CREDENTIALS_DEADLINE_MS, createAwsSigner } from '../../src/models/providers/aws-signer.ts'
import { resolveDeployment } from '../../src/models/providers/deployment.ts'
import { chatModel } from '../kit/chat-model.ts'
import { AWS_ENV, BEARER_KEY, converseModel } from '../kit/converse-model.ts'
import { startGateway } from '../kit/gateway.ts'
import { scratch } from '../kit/scratch.ts'
import { answers, deferred, refuses } from '../kit/scripts.ts'
import { sendJson, serve } from '../kit/serve.ts'

const SECRET = AWS_ENV.AWS_SECRET_ACCESS_KEY
const profile = (name, id) => `[${name}]\naws_access_key_id = ${id}\naws_secret_access_key = ${SECRET}\n`
const keyIdIn = ({ headers }) => /Credential=(\w+)/.exec(headers.authorization)?.[1] ?? headers.authorization

// The chain also reads the process's own variables, which must lead it nowhere.
beforeEach(() => {
  for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) vi.stubEnv(name, undefined)
  vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true')
})
afterEach(() => {
  vi.unstubAllEnvs()
  vi.useRealTimers()
})

function awsFiles(files = {}) {
  const folder = scratch({ credentials: '', config: '', ...files })
  return { AWS_SHARED_CREDENTIALS_FILE: join(folder, 'credentials'), AWS_CONFIG_FILE: join(folder, 'config') }
}

async function onBedrock({ env, files, aws = {}, settings, config, model = answers('Done.') }) {
  const paths = awsFiles(files)
  const gateway = await startGateway({
    upstream: converseModel,
    model,
    config,
    settings: { aws, ...settings },
    env: { ...paths, ...env },
  })
  const ask = () => gateway.send('/v1/chat/completions', { model: 'm', messages: [{ role: 'user', content: 'Hi' }] })
  return { ...gateway, ask, paths, keyIds: () => gateway.model.seen.map(keyIdIn) }
}

const files = { credentials: profile('default', 'DEFAULT') + profile('work', 'WORK') }

test.each([
  ['the variables', { env: AWS_ENV, files }, 'MADEUPKEYID'],
  ['the default profile', { files }, 'DEFAULT'],
  ['AWS_PROFILE', { env: { AWS_PROFILE: 'work' }, files }, 'WORK'],
  ["the config's profile, before the variables", { env: AWS_ENV, aws: { profile: 'work' }, files }, 'WORK'],
  [
    "the config's keys, before the variables",
    { env: AWS_ENV, aws: { access_key_id: 'OWN', secret_access_key: SECRET } },
    'OWN',
  ],
  [
    'a bearer key in the variables, before all else',
    { env: { ...AWS_ENV, AWS_BEARER_TOKEN_BEDROCK: BEARER_KEY } },
    `Bearer ${BEARER_KEY}`,
  ],
  ['api_key', { env: AWS_ENV, settings: { api_key: BEARER_KEY } }, `Bearer ${BEARER_KEY}`],
])('credentials come from %s', async (_, options, keyId) => {
  const { ask, keyIds } = await onBedrock(options)
  expect((await ask()).status).toBe(200)
  expect(keyIds()).toEqual([keyId])
})

test("the variables that were passed in win over the process's, and the region and token are signed", async () => {
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'OFTHEPROCESS')
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', SECRET)
  const { ask, model } = await onBedrock({
    env: { ...AWS_ENV, AWS_SESSION_TOKEN: 'made-up-token', AWS_REGION: 'ap-northeast-2' },
  })
  await ask()
  expect(model.seen[0].headers.authorization).toMatch(
    /MADEUPKEYID\/\d+\/ap-northeast-2\/bedrock\/.*x-amz-security-token/,
  )
})

test('a wrong secret is refused, and a refusal never shows the session token', async () => {
  const wrong = await onBedrock({ env: { ...AWS_ENV, AWS_SECRET_ACCESS_KEY: 'another' } })
  expect((await wrong.ask()).status).toBe(403)
  const model = refuses(403, { message: 'The canonical string should have been x-amz-security-token:made-up-token' })
  const echoing = await onBedrock({ env: { ...AWS_ENV, AWS_SESSION_TOKEN: 'made-up-token' }, model })
  expect((await echoing.ask()).json.error.message).toMatch(/token:\[key\]$/)
})

test('temporary credentials are kept, and fetched again once they expire', async () => {
  const issuer = await serve((_, response) => {
    const Expiration = new Date(Date.now() + 3_600_000).toISOString()
    sendJson(response, {
      AccessKeyId: `KEY${issuer.requests.length}`,
      SecretAccessKey: SECRET,
      Token: 'token',
      Expiration,
    })
  })
  vi.stubEnv('AWS_CONTAINER_CREDENTIALS_FULL_URI', issuer.url)
  const { ask, keyIds } = await onBedrock({})
  await Promise.all([ask(), ask()])
  await ask()
  vi.setSystemTime(Date.now() + 7_200_000)
  await ask()
  expect(keyIds()).toEqual(['KEY1', 'KEY1', 'KEY1', 'KEY2'])
})

test('a credentials file is read again when Bedrock says that its keys have expired', async () => {
  let expired
  const stale = refuses(403, { message: 'The security token included in the request is expired' })
  const { ask, keyIds, paths } = await onBedrock({
    files,
    model: (seen) => (keyIdIn(seen) === expired ? stale() : { text: 'Done.' }),
  })
  await ask()
  expired = 'DEFAULT'
  expect((await ask()).status).toBe(403)
  const file = paths.AWS_SHARED_CREDENTIALS_FILE
  writeFileSync(file, readFileSync(file, 'utf8').replace('DEFAULT', 'RENEWED'))
  expect((await ask()).status).toBe(200)
  expect(keyIds()).toEqual(['DEFAULT', 'DEFAULT', 'DEFAULT', 'DEFAULT', 'RENEWED'])
})

test('with no credentials the error names the ways out, and a fallback answers', async () => {
  const alone = await onBedrock({})
  expect(await alone.ask()).toMatchObject({
    status: 503,
    text: expect.stringMatching(/no AWS credentials.*AWS_PROFILE/),
  })
  const spare = await chatModel(answers('Spare.'))
  const backed = await onBedrock({ settings: { fallbacks: ['spare'] }, config: { models: { spare: spare.settings } } })
  expect((await backed.ask()).json.choices[0].message.content).toBe('Spare.')
})

test('a chain that does not answer is given up at the deadline', async () => {
  const asked = deferred()
  const silent = await serve(() => asked.open())
  vi.stubEnv('AWS_CONTAINER_CREDENTIALS_FULL_URI', silent.url)
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  const signer = createAwsSigner({}, 'us-east-1', awsFiles())
  const failure = signer.sign(new URL(silent.url), {}, '{}', new AbortController().signal).catch((error) => error)
  await asked.opened
  vi.advanceTimersByTime(CREDENTIALS_DEADLINE_MS)
  expect(await failure).toMatchObject({ code: 'timeout', message: expect.stringContaining('credential chain') })
})

const REGIONS = '[default]\nregion = eu-west-1\n[profile work]\nregion = ap-northeast-2\n'

test.each([
  ['the default profile', {}, 'eu-west-1'],
  ['AWS_PROFILE', { env: { AWS_PROFILE: 'work' } }, 'ap-northeast-2'],
  ["the config's profile", { aws: { profile: 'work' } }, 'ap-northeast-2'],
  ['the profile, with keys from the variables', { env: AWS_ENV }, 'eu-west-1'],
  ['AWS_REGION, before the profile', { env: { AWS_PROFILE: 'work', AWS_REGION: 'us-west-2' } }, 'us-west-2'],
  [
    'the credentials file first',
    { files: { config: REGIONS, credentials: `${profile('default', 'A')}region = sa-east-1\n` } },
    'sa-east-1',
  ],
  ['nowhere', { files }, 'us-east-1'],
])('the region comes from %s', async (_, options, region) => {
  const { ask, model } = await onBedrock({ files: { ...files, config: REGIONS }, ...options })
  await ask()
  expect(model.requests[0].headers.authorization).toContain(`/${region}/bedrock/`)
})

test("the profile's region is in the address, unless the address names its own", async () => {
  const env = { ...awsFiles({ config: REGIONS }), AWS_PROFILE: 'work' }
  const deployment = resolveDeployment({ model: 'bedrock/apac.amazon.nova-pro-v1:0' }, env)
  expect((await withProfileRegion(deployment, env)).baseUrl).toBe(
    'https://bedrock-runtime.ap-northeast-2.amazonaws.com/',
  )
  const settings = { ...deployment.settings, base_url: 'https://bedrock-runtime.us-west-2.amazonaws.com' }
  expect(resolveDeployment(settings, env)).toMatchObject({ region: 'us-west-2', hasDefaultRegion: false })
})
