import { posix } from 'node:path'
import { child, children, textOf, type XmlElement } from '../containers/xml.ts'
import { resolveEntry, type Zip } from '../containers/zip.ts'
import { isPlaceholder } from '../placeholder.ts'

export type Part = ReturnType<typeof partOf>

/** An entry of an Office Open XML file, with its relationships: the links from it to other entries and to the web. */
export function partOf(zip: Zip, name: string) {
  const file = posix.join(posix.dirname(name), '_rels', `${posix.basename(name)}.rels`)
  const links = children(zip.xml(file)).map(({ attributes: { Id, Type = '', Target = '', TargetMode } }) => ({
    id: Id,
    type: posix.basename(Type),
    target: TargetMode === 'External' ? Target : resolveEntry(name, Target),
  }))
  const targets = new Map(links.map(({ id, target }) => [id, target]))
  return {
    zip,
    name,
    target: (id: string | undefined) => (id === undefined ? undefined : targets.get(id)),
    targetsOfType: (type: string) => links.filter((link) => link.type === type).map(({ target }) => target),
  }
}

export const mainPart = (zip: Zip, usualName: string) =>
  partOf(zip, partOf(zip, '').targetsOfType('officeDocument')[0] ?? usualName)

export function titleOf(zip: Zip): string {
  const title = textOf(child(zip.xml('docProps/core.xml'), 'title')).trim()
  return isPlaceholder(title) ? '' : title
}

/** Most properties are an element with a `val`. */
export const propertyOf = (parent: XmlElement | undefined, ...path: string[]) => child(parent, ...path)?.attributes.val

/** Child elements. `AlternateContent` holds the same content twice, for new and old programs, and gives the first. */
export const contentOf = (parent: XmlElement | undefined): XmlElement[] =>
  children(parent).flatMap((element) =>
    element.name === 'AlternateContent' ? contentOf(children(element)[0]) : element,
  )
