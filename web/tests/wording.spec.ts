import { expect, type Page } from '@playwright/test'
import { test } from './fixtures'
import { call, click, fill, newMerchant, open, submit } from './gestures'

async function onlyTemplate(page: Page) {
  return (await call<{ items: [{ id: string }] }>(page, 'GET', '/templates')).items[0]
}

test('a template names its mistakes, joins well, and saves only its edits', async ({ hongyan, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  const dialog = page.getByRole('dialog')
  await call(page, 'POST', '/attributes', { name: '积分', type: 'number' })
  await open(page, 'Templates')

  await test.step('variables that will not be filled are named, before and after saving', async () => {
    await click(page, 'New template')
    await fill(dialog, { Name: 'Offer', Signature: '茶铺', Text: '【茶铺】{name}您有${积份|0}分。' })
    await expect(dialog.locator('.bubble')).toHaveText('【茶铺】{name}您有0分。拒收请回复R')
    await expect(dialog.getByRole('alert')).toContainText('${积份} (did you mean ${积分}?)')
    await expect(dialog.getByRole('alert')).toContainText('{name} (did you mean ${name}?)')
    await submit(page, {})
    await expect(page.getByRole('row', { name: 'Offer' })).toContainText('Not a variable')
    expect(await onlyTemplate(page)).toMatchObject({ validity_seconds: 0 })
  })

  await test.step('a validity is given, and a colleague’s edit stays', async () => {
    await click(page, 'Edit')
    await call(page, 'PATCH', `/templates/${(await onlyTemplate(page)).id}`, { body: '${姓名}您好' })
    await submit(page, { 'Validity in seconds': '600' })
    expect(await onlyTemplate(page)).toMatchObject({ body: '${姓名}您好', validity_seconds: 600, warnings: [] })
    await expect(page.getByRole('row', { name: 'Offer' })).toContainText('您好')
  })

  await test.step('an empty box clears it', async () => {
    await click(page, 'Edit')
    await expect(dialog.getByLabel('Validity in seconds')).toHaveValue('600')
    await submit(page, { 'Validity in seconds': '' })
    expect(await onlyTemplate(page)).toMatchObject({ validity_seconds: 0 })
  })
})
