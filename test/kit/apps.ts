import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { extname, join } from 'node:path'
import { build } from 'vite'

const MODULES = join(import.meta.dirname, '../../node_modules')
const TYPES = { '.js': 'text/javascript', '.css': 'text/css', '.json': 'application/json', '.md': 'text/markdown' }
/** How long the Vite app waits before it asks for its text. */
export const LATE_MS = 500

const fromNpm = (path) => readFileSync(join(MODULES, path))

function swaggerUi() {
  const names = ['index.css', 'swagger-ui.css', 'swagger-ui-bundle.js', 'swagger-ui-standalone-preset.js']
  const operation = (summary) => ({ summary, tags: ['tides'], responses: { 200: { description: 'Done' } } })
  return {
    ...Object.fromEntries(names.map((name) => [`/swagger/${name}`, fromNpm(`swagger-ui-dist/${name}`)])),
    '/swagger/': fromNpm('swagger-ui-dist/index.html'),
    '/swagger/swagger-initializer.js': String(fromNpm('swagger-ui-dist/swagger-initializer.js')).replace(
      /url: "[^"]+"/,
      'url: "api.json", validatorUrl: null',
    ),
    '/swagger/api.json': JSON.stringify({
      openapi: '3.0.3',
      info: { title: 'Harbour API', version: '2.1', description: 'Tide tables for every harbour on the west coast.' },
      paths: {
        '/tides': { get: operation('List the tides of a day'), post: operation('Report a measured tide') },
        '/tides/{id}': { delete: operation('Withdraw a report') },
      },
    }),
  }
}

const docsify = () => ({
  '/docsify/': `<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="core.css"><div id="app"></div>
    <script>window.$docsify = { name: 'Harbour' }</script><script src="docsify.js"></script>`,
  '/docsify/docsify.js': fromNpm('docsify/dist/docsify.min.js'),
  '/docsify/core.css': fromNpm('docsify/dist/themes/core.min.css'),
  '/docsify/README.md':
    '# Harbour manual\n\nThe harbour office opens at seven, and closes when the last ferry has left.',
  '/docsify/mooring.md':
    '# Mooring\n\n계류 요금은 하루에 삼만 원이며, 항만 사무소에서 냅니다.\n\n```sh\nharbour moor --berth 4\n```',
})

async function viteApp() {
  const root = mkdtempSync(join(tmpdir(), 'doornote-app-'))
  writeFileSync(
    join(root, 'index.html'),
    '<title>Ferries</title><div id="app"></div><script type="module" src="/main.js"></script>',
  )
  writeFileSync(
    join(root, 'main.js'),
    `import { h, render } from 'preact'
    const show = (...parts) => render(h('main', null, h('h1', null, 'Ferries'), h('p', null, 'This page lists the ferries that leave the harbour today.'), parts), document.getElementById('app'))
    show()
    setTimeout(async () => show(h('p', null, (await (await fetch('text.json')).json()).text)), ${LATE_MS})`,
  )
  const alias = { preact: join(MODULES, 'preact') }
  const options = {
    root,
    base: '/vite/',
    configFile: false,
    logLevel: 'silent',
    resolve: { alias },
    build: { write: false },
  }
  const { output } = await build(options).finally(() => rmSync(root, { recursive: true }))
  return {
    ...Object.fromEntries(
      output.map((file) => [`/vite/${file.fileName.replace('index.html', '')}`, file.code ?? file.source]),
    ),
    '/vite/text.json': JSON.stringify({ text: 'The last ferry to the island leaves at 21:40 from the north pier.' }),
  }
}

/** Real builds of three apps that show nothing without JavaScript: a path to a function that writes the response. */
export async function appRoutes() {
  const files = { ...swaggerUi(), ...docsify(), ...(await viteApp()) }
  const route = (path, body) => (response) =>
    response.writeHead(200, { 'content-type': `${TYPES[extname(path)] ?? 'text/html'}; charset=utf-8` }).end(body)
  return Object.fromEntries(Object.entries(files).map(([path, body]) => [path, route(path, body)]))
}

/** Each app's page, and what it says once it has run. */
export const APPS = [
  [
    'Swagger UI',
    '/swagger/',
    ['Tide tables for every harbour', 'GET /tides List the tides of a day', 'DELETE /tides/{id} Withdraw a report'],
  ],
  ['Docsify', '/docsify/', ['The harbour office opens at seven']],
  ['a hash route of Docsify', '/docsify/#/mooring', ['계류 요금은 하루에 삼만 원', 'harbour moor --berth 4']],
  ['a Vite app that loads its text late', '/vite/', ['leaves at 21:40']],
]

/** An empty page that runs `script`, in which `show(text)` writes an article. */
export const shell = (script = '', head = '') =>
  `<!doctype html><title>App</title>${head}<body><div id="root"></div><script>
  const show = (text) => { root.innerHTML = '<article><h1>App</h1><p>The app has started, and this paragraph is what it has to say: ' + text + '</p></article>' }
  ${script}</script></body>`
