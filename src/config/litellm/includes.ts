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
      sections.set(key, new Setting([...earlier.value, ...section.items()], earlier.location))
    } else if (!section.isBlank) {
      const replaced = `is replaced by the one at ${section.location.line}`
      if (earlier.given('master_key') && !section.given('master_key')) {
        throw earlier.error(`${replaced}, which has no master_key. Join the two sections`)
      }
      warnings.push(earlier.format(`${replaced}, as in LiteLLM`))
      sections.set(key, section)
    }
  }

  /** False for a file that was already included. Throws for a cycle, and past a limit. */
  function isNewInclude(entry: Setting, included: string, chain: string[]): boolean {
    if (chain.includes(included)) throw entry.error('leads back to a file that includes it. Remove the entry')
    if (seen.has(included)) return false
    if (chain.length > MAX_INCLUDE_DEPTH)
      throw entry.error(`is more than ${MAX_INCLUDE_DEPTH} includes deep. List it in the main file`)
    if (seen.add(included).size > MAX_INCLUDED_FILES)
      throw entry.error(`is past the limit of ${MAX_INCLUDED_FILES} included files. Join some`)
    return true
  }

  async function add(content: Setting, path: string, parents: string[]): Promise<void> {
    for (const [key, section] of content.entries()) if (key !== 'include') addSection(key, section)
    const chain = [...parents, path]
    for (const entry of content.get('include')?.items() ?? []) {
      if (!entry.text) throw entry.error('must be the path of a file. Write one, or remove the entry')
      const included = resolvePath(dirname(path), entry.text)
      if (!isNewInclude(entry, included, chain)) continue
      const shortPath = relative('.', included)
      await add(
        await readConfigFile(shortPath && !shortPath.startsWith('..') ? shortPath : included, entry),
        included,
        chain,
      )
    }
  }

  await add(root, file, [])
  return new Setting(sections, root.location)
}
