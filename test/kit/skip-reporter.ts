import { relative } from 'node:path'

/** A Vitest reporter that ends a run with the tests that skipped themselves, by reason and file. */
export const skipReporter = {
  onTestRunEnd(modules) {
    const reasons = new Map()
    for (const { moduleId, children } of modules) {
      for (const test of children.allTests('skipped')) {
        const { note } = test.result()
        if (note) reasons.set(note, [...(reasons.get(note) ?? []), relative('.', moduleId)])
      }
    }
    for (const [reason, files] of reasons) {
      console.log(`Skipped ${files.length} of the tests, because ${reason}:`)
      for (const file of new Set(files.sort()))
        console.log(`  ${file} (${files.filter((each) => each === file).length})`)
      console.log()
    }
  },
}
