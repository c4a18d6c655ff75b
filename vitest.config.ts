import { defineConfig } from 'vitest/config'
import { skipReporter } from './test/kit/skip-reporter.ts'

const shared = {
  testTimeout: 30_000,
  hookTimeout: 60_000,
  env: { AWS_EC2_METADATA_DISABLED: 'true' },
  // Compiling the source is most of a short run's time.
  experimental: { fsModuleCache: true },
}
const needsPrograms = '{src,test,web}/**/*.programs.test.ts'
const needsRealParts = 'test/real/**/*.test.ts'

export default defineConfig({
  test: {
    reporters: ['default', skipReporter],
    // The tests mostly wait on sockets, so no core is left free.
    maxWorkers: '100%',
    projects: [
      {
        test: {
          ...shared,
          name: 'unit',
          include: ['{src,test,web}/**/*.test.ts'],
          exclude: [needsPrograms, needsRealParts],
        },
      },
      { test: { ...shared, name: 'programs', include: [needsPrograms], testTimeout: 120_000 } },
      { test: { ...shared, name: 'real', include: [needsRealParts], testTimeout: 900_000, hookTimeout: 900_000 } },
    ],
  },
})
