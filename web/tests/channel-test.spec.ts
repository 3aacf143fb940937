import { expect } from '@playwright/test'
import { test } from './fixtures'
import { call, click, newMerchant, open, submit } from './gestures'

test('a channel’s test says only what it proved, and its form saves only its edits', async ({
  hongyan,
  gateway,
  visitor,
}) => {
  const page = await newMerchant(hongyan, visitor)
  const channel = await call(page, 'POST', '/channels', { name: 'Right', kind: 'http', config: { url: gateway.url } })
  // Hongyan itself is a server that is there, and no gateway.
  for (const [name, path] of Object.entries({
    'Wrong path': '/api/v1/nowhere',
    'Wrong token': '/api/v1/messages',
    Stranger: '/api/v1/session',
  }))
    await call(page, 'POST', '/channels', { name, kind: 'http', config: { url: hongyan.origin + path } })
  await call(page, 'POST', '/channels', { name: 'Rehearsal', kind: 'sandbox' })
  await open(page, 'Channels')

  for (const [name, verdict] of Object.entries({
    Right: 'The address and the credentials were accepted. Sending is untested.',
    'Wrong path': 'There is nothing at this address',
    'Wrong token': 'The credentials were refused',
    Stranger: 'the path and the credentials are untested',
    Rehearsal: 'A sandbox connects to nothing',
  })) {
    await click(page.getByRole('row', { name }), 'Test')
    await click(page, 'Run the test')
    await expect(page.getByRole('dialog').getByRole('alert')).toContainText(verdict)
    await click(page, 'Done')
  }
  expect(gateway.received).toEqual([])

  await click(page.getByRole('row', { name: 'Right' }), 'Edit')
  await call(page, 'PATCH', `/channels/${channel.id}`, { priority: 3, countries: ['CN'] })
  await submit(page, { Name: 'Ours' })
  expect(await call(page, 'GET', `/channels/${channel.id}`)).toMatchObject({
    name: 'Ours',
    priority: 3,
    countries: ['CN'],
  })
})
