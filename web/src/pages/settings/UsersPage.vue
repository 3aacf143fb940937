<script setup lang="ts">
import { computed, ref } from 'vue'
import { useRouter } from 'vue-router'
import { api, byId, got, type Schemas } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import DataTable from '@/components/DataTable.vue'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import PageHeader from '@/components/PageHeader.vue'
import PagedList from '@/components/PagedList.vue'
import SecretDialog from '@/components/SecretDialog.vue'
import type { Column } from '@/components/table'
import { attempt } from '@/composables/actions'
import { noFilter, usePages } from '@/composables/query'
import { time } from '@/format'
import { t } from '@/i18n'
import { can, refreshSession, session } from '@/session'
import RoleDialog from './RoleDialog.vue'

type User = Schemas['User']
type Role = Schemas['UserChange']['role']

const roles: Role[] = ['owner', 'marketer', 'finance', 'viewer']
const router = useRouter()
const users = usePages(noFilter, (query) => api.GET('/users', { params: { query } }))
const invitations = usePages(noFilter, (query) => api.GET('/invitations', { params: { query } }))
const columns = computed((): Column<User>[] => [
  { key: 'name', label: t('customers.name'), text: (row) => row.name },
  { key: 'username', label: t('account.username'), text: (row) => row.username },
  { key: 'role', label: t('users.role') },
  { key: 'signedIn', label: t('users.signedIn'), kind: 'tight', text: (row) => time(row.signed_in_at) },
  { key: 'actions', label: '', kind: 'actions' },
])
const invitationColumns = computed((): Column<Schemas['Invitation']>[] => [
  { key: 'name', label: t('customers.name'), text: (row) => row.name },
  { key: 'role', label: t('users.role'), text: (row) => t(`role.${row.role}`) },
  { key: 'expires', label: t('users.expires'), kind: 'tight', text: (row) => time(row.expires_at) },
  { key: 'actions', label: '', kind: 'actions' },
])
const inviting = ref<Schemas['NewInvitation']>()
const link = ref<Schemas['IssuedLink']>()
const asked = ref<{ user: User; role?: Role; affected: Schemas['AffectedCredentials'] }>()

async function invite(): Promise<void> {
  if (inviting.value) link.value = await got(api.POST('/invitations', { body: inviting.value }))
}

async function askAbout(user: User, role?: Role): Promise<void> {
  const params = { path: { id: user.id }, query: { role } }
  asked.value = { user, role, affected: await got(api.GET('/users/{id}/affected-credentials', { params })) }
}

async function reload(): Promise<void> {
  await refreshSession()
  if (!can('team:manage')) return void router.push('/')
  users.query.reload()
  invitations.query.reload()
}

async function resetLink(user: User): Promise<void> {
  link.value = await got(api.POST('/users/{id}/reset-link', byId(user.id)))
}
</script>

<template>
  <PageHeader :title="t('nav.users')">
    <el-button type="primary" @click="inviting = { name: '', role: 'marketer' }">{{ t('users.invite') }}</el-button>
  </PageHeader>
  <section class="card">
    <PagedList :pages="users" :empty="t('nothingYet')">
      <DataTable :columns="columns" :rows="users.items">
        <template #role="{ row }">
          <el-select
            :model-value="row.role"
            :aria-label="`${t('users.role')} ${row.name}`"
            style="width: 130px"
            @change="attempt(() => askAbout(row, $event))"
          >
            <el-option v-for="role in roles" :key="role" :value="role" :label="t(`role.${role}`)" />
          </el-select>
        </template>
        <template #actions="{ row }">
          <template v-if="row.id !== session?.user.id">
            <ActionButton link type="primary" :label="t('users.reset')" :action="() => resetLink(row)" />
            <ActionButton link type="danger" :label="t('remove')" :action="() => askAbout(row)" />
          </template>
        </template>
      </DataTable>
    </PagedList>
  </section>
  <section class="card stack">
    <h2>{{ t('users.invitations') }}</h2>
    <PagedList :pages="invitations" :empty="t('users.noInvitations')">
      <DataTable :columns="invitationColumns" :rows="invitations.items">
        <template #actions="{ row }">
          <ActionButton
            link
            type="danger"
            :label="t('users.withdraw')"
            :action="() => api.DELETE('/invitations/{id}', byId(row.id))"
            @done="invitations.query.reload"
          />
        </template>
      </DataTable>
    </PagedList>
  </section>
  <FormDialog
    v-if="inviting"
    :title="t('users.invite')"
    :verb="t('users.makeLink')"
    :submit="invite"
    @done="invitations.query.reload"
    @close="inviting = undefined"
  >
    <FormField name="name" :label="t('customers.name')"><el-input v-model="inviting.name" /></FormField>
    <FormField name="role" :label="t('users.role')" :hint="t(`role.${inviting.role}Hint`)">
      <el-radio-group v-model="inviting.role">
        <el-radio-button v-for="role in roles" :key="role" :value="role" :label="t(`role.${role}`)" />
      </el-radio-group>
    </FormField>
  </FormDialog>
  <RoleDialog
    v-if="asked"
    v-bind="asked"
    @reissued="invitations.query.reload"
    @done="reload"
    @close="asked = undefined"
  />
  <SecretDialog
    v-if="link"
    :title="t('users.linkFor', { name: link.name })"
    :hint="t('users.linkHint', { when: time(link.expires_at) })"
    :secret="link.url"
    @close="link = undefined"
  />
</template>
