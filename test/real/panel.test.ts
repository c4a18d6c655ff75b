import { networkInterfaces } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { launchChromium, openPanel } from '../kit/browser.ts'
import { serveCli } from '../kit/cli.ts'
import { KEY } from '../kit/gateway.ts'
import { isIsolated, runIsolated } from '../kit/namespace.ts'
import { button, eventually, textOf } from '../kit/panel.ts'
import { scratch } from '../kit/scratch.ts'
import { startSearx } from '../kit/searx.ts'
import { article } from '../kit/web.ts'
import { startLlama } from './llama.ts'
import { installSearx, llamaServer, realModel } from './programs.ts'
import { certificateAuthority, tlsSite } from './tls-site.ts'

// Both exist only on the namespace's loopback interface, and the namespace has no route out.
const PUBLIC = '93.184.216.34'
const PRIVATE = '10.0.0.5'
const inNamespace = isIsolated() && networkInterfaces().lo.some(({ address }) => address === PUBLIC)

const QUESTION = 'Who is the keeper of the Varnholm lighthouse?'
const KEEPER = 'The keeper of the Varnholm lighthouse is Ondine Marsh, who took the post in 2024.'
const LIGHTHOUSE = article(
  'Varnholm lighthouse',
  'The Varnholm lighthouse stands on the northern cliff and was built in 1887 from local granite.',
  KEEPER,
  'Visitors may climb the tower on Sundays between May and September.',
)

test.skipIf(inNamespace)('the panel passes in a network namespace of its own', (context) => {
  installSearx()
  if (!realModel()) context.skip('no model could be downloaded')
  llamaServer()
  const addresses = `ip address add ${PUBLIC}/32 dev lo && ip address add ${PRIVATE}/32 dev lo && exec "$@"`
  const vitest = [join(import.meta.dirname, '../../node_modules/vitest/vitest.mjs'), 'run', '--project', 'real']
  expect(runIsolated('sh', '-c', addresses, 'sh', process.execPath, ...vitest, import.meta.filename)).toBe(0)
})

/** The built gateway, with no allowed host, in front of a real searx and llama.cpp. No snippet holds the answer. */
async function startEverything() {
  const authority = certificateAuthority()
  const intranet = await tlsSite(PRIVATE, authority, {
    '/payroll': article('Payroll', 'The keeper earns 4,100 euros.'),
  })
  const stranger = await tlsSite(PUBLIC, certificateAuthority(), { '/lighthouse': LIGHTHOUSE })
  const site = await tlsSite(PUBLIC, authority, {
    '/lighthouse': LIGHTHOUSE,
    '/staff': (response) => response.writeHead(302, { location: `${intranet.url}/payroll` }).end(),
  })
  const model = realModel()
  const llama = await startLlama(model)
  onTestFinished(llama.stop)
  const searx = await startSearx(() => [
    { url: `${site.url}/lighthouse`, title: 'Varnholm lighthouse', text: 'History and opening hours.' },
    { url: `${site.url}/staff`, title: 'Staff pages', text: 'For employees.' },
  ])
  const real = { model: `llamacpp/${model.name}`, base_url: `${llama.url}/v1`, extra_body: { max_tokens: 80 } }
  const config = {
    // The smallest models never choose to call a tool.
    models: { real: { ...real, tool_calling: false } },
    engines: [{ type: 'searxng', base_url: searx.url }],
    keys: { operator: { key: KEY, admin: true } },
  }
  const file = join(scratch({ 'doornote.yaml': JSON.stringify(config) }), 'doornote.yaml')
  const { url } = await serveCli(['--config', file], { env: { NODE_EXTRA_CA_CERTS: authority.file } })
  return { url, site, intranet, stranger, searx }
}

test.runIf(inNamespace)('a user searches, reads, is refused a private page, and gets a cited answer', async () => {
  const { url, site, intranet, stranger, searx } = await startEverything()
  const browser = await launchChromium()
  onTestFinished(() => browser.close())
  const { page, faults } = await openPanel(browser, url, { key: '' })
  const go = (name) => page.getByRole('navigation').getByRole('link', { name }).click()
  async function enter(name, text) {
    await page.getByLabel(name, { exact: true }).fill(text)
    await page.keyboard.press('Enter')
  }

  await enter('API key', KEY)
  await enter('Search query', 'Varnholm keeper guest@example.com')
  const shown = page.getByRole('tabpanel').first()
  await textOf(shown).toMatch(/2 results\s+Answered by searxng[\s\S]*Masked: email address/)
  expect(searx.queries).toEqual(['Varnholm keeper [email]'])

  await button(shown.getByRole('listitem').filter({ hasText: 'opening hours' }), 'Open in Fetch URL').click()
  await textOf(shown).toContain(KEEPER)
  await textOf(shown).toContain('Read by a plain request')
  expect(site.paths.slice(0, 2)).toEqual(['/robots.txt', '/lighthouse'])

  await page.goBack()
  await button(shown.getByRole('listitem').filter({ hasText: 'Staff pages' }), 'Open in Fetch URL').click()
  await textOf(shown.getByRole('alert')).toMatch(/10\.0\.0\.5.*not a public address/)
  expect(site.paths).toContain('/staff')

  await enter('URL', `${stranger.url}/lighthouse`)
  await textOf(shown.getByRole('alert')).toMatch(/page_unreachable[\s\S]*certificate/)
  expect(stranger.paths).toEqual([])

  await go('Playground')
  await enter('Message', QUESTION)
  const answer = page.getByRole('article').last()
  await button(answer, 'Copy as code').waitFor({ timeout: 600_000 })
  console.log(`The model searched for ${JSON.stringify(searx.queries.at(-1))}:\n${await answer.innerText()}`)
  await textOf(answer).toContain('Run by the gateway')
  await textOf(answer).toContain('Ondine Marsh')
  await answer
    .getByRole('button', { name: `1 ${PUBLIC}` })
    .first()
    .click()
  await textOf(answer.getByRole('figure')).toContain('From the page')
  const quote = await answer.getByRole('blockquote').innerText()
  await button(answer, 'Show in the source').click()
  const source = page.getByRole('dialog')
  await textOf(source).toContain('Visitors may climb the tower')
  const words = (text) => text.split(/\s+/)
  await eventually(async () => words((await source.getByRole('mark').allInnerTexts()).join(' '))).toEqual(words(quote))
  await page.keyboard.press('Escape')

  await go('Status')
  await textOf(page.getByRole('row', { name: /searxng/ })).toMatch(/Healthy\s+Last answered/)
  expect(faults).toEqual([])
  expect(intranet.connections).toBe(0)
  // The private site was within reach all along, so it was the guard that kept the gateway out.
  await expect(fetch(intranet.url)).rejects.toMatchObject({ cause: { code: 'UNABLE_TO_VERIFY_LEAF_SIGNATURE' } })
})
