import { expect } from '@playwright/test'
import { expectRefused, test } from './fixtures'
import { call, click, invite, newMerchant, open, upload } from './gestures'

const dot = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='

test('a viewer sees and downloads an asset, and cannot share it', async ({ hongyan, visitor }) => {
  const [owner, viewer] = [await newMerchant(hongyan, visitor), await visitor()]
  await invite(owner, viewer, 'Viewer')
  await open(owner, 'Assets')
  await upload(owner, 'poster.png', Buffer.from(dot, 'base64'))
  await expect(owner.getByRole('button', { name: 'Share link' })).toBeVisible()

  await open(viewer, 'Assets')
  const picture = viewer.getByRole('img', { name: 'poster.png' })
  await expect(picture).toHaveJSProperty('naturalWidth', 1)
  await expect(picture).not.toHaveAttribute('src', /asset-links/)
  await expect(viewer.getByRole('button', { name: 'Share link' })).toBeHidden()
  const download = viewer.waitForEvent('download')
  await click(viewer, 'Download')
  expect((await download).suggestedFilename()).toBe('poster.png')
})

test('a viewer who guesses at a masked number is told to stop', async ({ hongyan, visitor, complaints }) => {
  const [owner, viewer] = [await newMerchant(hongyan, visitor), await visitor()]
  await call(owner, 'POST', '/customers', { phone: '13803001234', name: 'Wang' })
  await invite(owner, viewer, 'Viewer')
  for (let n = 0; n < 10; n++) await call(viewer, 'GET', `/customers?phone=138000${n}1234`)
  await viewer.goto(`${hongyan.origin}/customers?q=13803001234`)
  await expect(viewer.getByRole('main')).toContainText('differ only in the hidden digits')
  await expect(viewer.getByRole('main')).not.toContainText('Wang')
  expectRefused(complaints, 429)
})
