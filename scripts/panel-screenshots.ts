// Remakes docs/panel.png. Given a folder, it writes every view there instead: both themes, languages and widths.
// Run it after a build: npx tsx scripts/panel-screenshots.ts [FOLDER]
import { join } from 'node:path'
import { packageFile } from '../src/runtime/package-files.ts'
import { endAll } from '../test/kit/at-end.ts'
import { launchChromium, openPanel, PHONE } from '../test/kit/browser.ts'
import { runGateway } from '../test/kit/gateway.ts'
import { startScene, tour } from '../test/kit/panel-tour.ts'

const [folder] = process.argv.slice(2)
const browser = await launchChromium()

async function visit(locale, options, look) {
  const scene = await startScene(locale)
  const { page } = await openPanel(browser, scene.url, { locale, ...options })
  await tour(page, scene, (view) => look(page, view))
  const bare = await openPanel(browser, (await runGateway({})).url, { locale, view: 'playground', ...options })
  await look(bare.page, 'no-model')
}

try {
  if (!folder) {
    const options = { viewport: { width: 1160, height: 810 }, deviceScaleFactor: 1.5 }
    await visit(
      'en',
      options,
      (page, view) => view === 'playground' && page.screenshot({ path: packageFile('docs/panel.png') }),
    )
  }
  for (const locale of folder ? ['en', 'ko'] : []) {
    for (const [width, options] of Object.entries({ desktop: {}, phone: PHONE })) {
      await visit(locale, options, async (page, view) => {
        for (const colorScheme of ['light', 'dark']) {
          await page.emulateMedia({ colorScheme })
          await page.screenshot({ path: join(folder, `${locale}-${width}-${colorScheme}-${view}.png`) })
        }
      })
    }
  }
} finally {
  await endAll()
  await browser.close()
}
