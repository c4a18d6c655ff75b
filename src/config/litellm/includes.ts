import { dirname, relative } from 'node:path'
import { resolvePath } from '../paths.ts'
import { readConfigFile } from '../read-file.ts'
import { Setting } from '../setting.ts'

export const MAX_INCLUDE_DEPTH = 8
export const MAX_INCLUDED_FILES = 256

/** The file with those that it includes. As in LiteLLM, lists are joined and any other section is replaced. */
export async function withIncludes(root: Setting, file: string, warnings: string[]): Promise<Setting> {
  const sections = new Map<string, Setting>()
  const seen = new Set<string>()

  function addSection(key: string, section: Setting): void {
    const earlier = sections.get(key)
    if (!earlier || earlier.isBlank) sections.set(key, section)
    else if (Array.isArray(earlier.value)) {
      sections.set(key, new Setting([...earlier.value, ...section.items()], earlier.place))
    } else if (!section.isBlank) {
      const replaced = `is replaced by the one at ${section.place.line}`
      if (earlier.given('master_key') && !section.given('master_key')) {
        throw earlier.fault(`${replaced}, which has no master_key. Join the two sections`)
      }
      warnings.push(earlier.say(`${replaced}, as in LiteLLM`))
      sections.set(key, section)
    }
  }

  async function add(content: Setting, path: string, parents: string[]): Promise<void> {
    for (const [key, section] of content.entries()) if (key !== 'include') addSection(key, section)
    const chain = [...parents, path]
    for (const entry of content.get('include')?.items() ?? []) {
      if (!entry.text) throw entry.fault('must be the path of a file. Write one, or remove the entry')
      const included = resolvePath(dirname(path), entry.text)
      if (chain.includes(included)) throw entry.fault('leads back to a file that includes it. Remove the entry')
      if (seen.has(included)) continue
      if (chain.length > MAX_INCLUDE_DEPTH)
        throw entry.fault(`is more than ${MAX_INCLUDE_DEPTH} includes deep. List it in the main file`)
      if (seen.add(included).size > MAX_INCLUDED_FILES)
        throw entry.fault(`is past the limit of ${MAX_INCLUDED_FILES} included files. Join some`)
      const nearby = relative('.', included)
      await add(await readConfigFile(nearby && !nearby.startsWith('..') ? nearby : included, entry), included, chain)
    }
  }

  await add(root, file, [])
  return new Setting(sections, root.place)
}
