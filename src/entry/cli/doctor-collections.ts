import type { LoadedConfig } from '../../config/loaded-config.ts'
import { splitCollections } from '../../config/split-collections.ts'
import type { Core } from '../../gateway/core.ts'
import { listCollections } from '../../retrieval/collections/manage-collections.ts'
import { checkPath } from '../../retrieval/collections/roots.ts'
import { type CheckResult, check, failure, ok, TEST_QUERY } from './doctor-result.ts'

const CHECK_ENTRY = 'Check its entry under "collections" in the config.'

/** The indexed collections, those that the config lists, and those that its models name. */
export async function checkCollections(core: Core, config: LoadedConfig['config']): Promise<CheckResult[]> {
  const { remote, indexed } = splitCollections(config)
  const onDisk = await listCollections(config.data_dir).catch(() => [])
  const files = onDisk.map(({ name, fault, files }) => ({
    subject: `collection ${name}`,
    ...(fault ? failure(fault, 'Remove it with doornote index --remove, and index it again.') : ok(`Files: ${files}.`)),
  }))
  const watched = Object.entries(indexed).filter(([, { paths }]) => paths?.length)
  const folders = watched.map(([name, { paths = [] }]) =>
    check(`collection ${name}`, CHECK_ENTRY, async () => {
      for (const path of paths) checkPath(path)
      return ok('Its paths exist. A gateway indexes them.')
    }),
  )
  const engines = Object.keys(remote).map((name) =>
    check(`collection ${name}`, CHECK_ENTRY, async () => {
      await (await core.services.collections()).search(TEST_QUERY, { collections: [name], count: 1 })
      return ok('Its engine answers.')
    }),
  )

  const names = [...onDisk.map(({ name }) => name), ...watched.map(([name]) => name), ...Object.keys(remote)]
  const known = new Set(names.map((name) => name.normalize('NFC')))
  const unknown = Object.entries(config.models).flatMap(([model, { collections = [] }]) =>
    collections
      .filter((name) => !known.has(name.normalize('NFC')))
      .map((name) => ({
        subject: `model ${model}`,
        ...failure(
          `It lists the collection "${name}", which does not exist.`,
          'Correct the name, index that collection, or give it "paths" in the config.',
        ),
      })),
  )
  return [...files, ...(await Promise.all([...folders, ...engines])), ...unknown]
}
