import { type JsonObject, objectIn, objectsIn, stringIn } from '../../core/json.ts'

type Fact = [label: string, value: unknown]

/** What a registry's page shows: the name, a list of facts, and the README. */
function packagePage({ name, version }: JsonObject, summary: unknown, facts: Fact[], readme: unknown) {
  if (!stringIn(name) || !stringIn(version)) return undefined
  const list = [['Version', version], ...facts].flatMap(([label, value]) => {
    const text = [value].flat().filter(stringIn).join(', ').replace(/\s+/g, ' ')
    return text ? [`- ${label}: ${text}`] : []
  })
  return [`# ${name} ${version}`, stringIn(summary), list.join('\n'), stringIn(readme)].filter(Boolean).join('\n\n')
}

const pairsIn = (map: unknown) => Object.entries(objectIn(map)).map(([name, value]) => `${name} ${stringIn(value)}`)
const dayIn = (time: unknown) => stringIn(time)?.slice(0, 10)

/** From the npm registry's document of one version, or that of all versions. */
export function npmPackage(json: JsonObject): string | undefined {
  const latest = stringIn(objectIn(json['dist-tags']).latest)
  const release = latest ? objectIn(objectIn(json.versions)[latest]) : json
  const facts: Fact[] = [
    ['Deprecated', release.deprecated],
    ['Published', dayIn(objectIn(json.time)[latest ?? ''])],
    ['License', release.license],
    ['Homepage', release.homepage],
    ['Repository', objectIn(release.repository).url ?? release.repository],
    ['Engines', pairsIn(release.engines)],
    ['Dependencies', pairsIn(release.dependencies)],
    ['Peer dependencies', pairsIn(release.peerDependencies)],
    ['Tags', pairsIn(json['dist-tags'])],
  ]
  return packagePage(release, release.description, facts, stringIn(json.readme) ?? release.readme)
}

/** From PyPI's JSON API. */
export function pypiProject(json: JsonObject): string | undefined {
  const info = objectIn(json.info)
  const facts: Fact[] = [
    ['Yanked', info.yanked && (stringIn(info.yanked_reason) ?? 'yes')],
    ['Published', dayIn(objectsIn(json.urls)[0]?.upload_time)],
    ['Author', info.author],
    // Some projects put the licence's whole text here.
    ['License', info.license_expression ?? stringIn(info.license)?.split('\n', 1)],
    ['Requires Python', info.requires_python],
    ['Dependencies', info.requires_dist],
    ['Links', pairsIn(info.project_urls)],
  ]
  return packagePage(info, info.summary, facts, info.description)
}
