import { expect } from '@playwright/test'
import { expectRefused, test } from './fixtures'
import { apply, becomeAdministrator, choose, click, fill, invite, open, submit } from './gestures'

test('a viewer sees masked numbers, and is signed out on removal', async ({ owner, visitor, complaints }) => {
  const viewer = await visitor()
  await invite(owner, viewer, 'Viewer')
  await open(viewer, 'Customers')
  await expect(viewer.getByRole('row').nth(1)).toContainText('****')
  await expect(viewer.getByRole('main')).not.toContainText(/\d{3} ?\d{4} ?\d{4}/)
  await expect(viewer.getByRole('button', { name: 'Import customers' })).toBeHidden()

  await owner.reload()
  await click(owner.getByRole('row', { name: 'Our Viewer' }), 'Remove')
  await click(owner.getByRole('dialog'), 'Remove')
  await expect(owner.getByRole('row', { name: 'Our Viewer' })).toBeHidden()
  await viewer.getByRole('link', { name: 'Segments' }).click()
  await expect(viewer.getByRole('heading', { name: 'Sign in' })).toBeVisible()
  await viewer.close() // More of its requests may yet be refused.
  expectRefused(complaints, 401)
})

test('a second person approves a campaign, until it is edited', async ({ owner, visitor }) => {
  const switchApproval = async () => {
    await open(owner, 'Settings')
    await owner.getByText('A second person must approve each campaign').click()
    await click(owner, 'Save')
    await expect(owner.getByText('Saved')).toBeVisible()
  }
  const finance = await visitor()
  await invite(owner, finance, 'Finance')
  await switchApproval()
  await open(owner, 'Campaigns')
  await owner.getByRole('row', { name: 'Finished' }).last().getByRole('link').click()
  await click(owner, 'Duplicate')
  const saveAs = async (name: string) => {
    await expect(owner.getByLabel('Campaign’s name')).not.toBeEmpty()
    await fill(owner, { 'Campaign’s name': name })
    for (const step of ['Continue', 'Continue', 'Save and review']) await click(owner, step)
    await expect(owner.getByText('A second person must approve this campaign')).toBeVisible()
    await expect(owner.getByRole('button', { name: 'Launch' })).toBeDisabled()
  }
  await saveAs('To approve')

  await finance.goto(owner.url())
  await click(finance, 'Approve')
  await expect(finance.getByText('Our Finance has approved it.')).toBeVisible()
  await owner.reload()
  await expect(owner.getByText('Our Finance has approved it.')).toBeVisible()
  await click(owner, 'Edit')
  await saveAs('Edited after approval')
  await switchApproval()
})

test('a refused merchant sees why and applies again, and a suspended one is told', async ({ hongyan, visitor }) => {
  const [admin, merchant] = [await visitor(), await visitor()]
  await apply(merchant, hongyan.origin)
  await becomeAdministrator(admin, hongyan.link)
  await click(admin, 'Refuse')
  await submit(admin, { Reason: 'Say where members agreed' }, 'Refuse')
  await click(merchant, 'Check again')
  await expect(merchant.getByText('Say where members agreed')).toBeVisible()
  await click(merchant, 'Apply again')
  await expect(merchant.getByText('Your application awaits review')).toBeVisible()

  await choose(admin, 'State', 'Awaiting review')
  await click(admin, 'Approve')
  await expect(admin.getByRole('row', { name: 'Tea shop' })).toBeHidden()
  await choose(admin, 'State', 'Active')
  await click(admin, 'Suspend')
  await submit(admin, { Reason: 'Too many complaints' }, 'Suspend')
  await click(merchant, 'Check again')
  await expect(merchant.getByRole('alert')).toContainText('Too many complaints')
})
