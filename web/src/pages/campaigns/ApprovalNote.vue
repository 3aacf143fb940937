<script setup lang="ts">
import { joined } from '@/format'
import { t } from '@/i18n'
import { can } from '@/session'
import type { Campaign } from './campaign'

defineProps<{ campaign: Campaign; approvers?: { name: string }[]; mayApprove: boolean }>()
</script>

<template>
  <el-alert
    v-if="campaign.approval"
    type="success"
    :title="t('campaigns.approved', { name: campaign.approval.by.name })"
    :closable="false"
    show-icon
  />
  <el-alert
    v-else-if="campaign.needs_approval && approvers?.length === 0"
    type="warning"
    :title="t('campaigns.noApprover')"
    :closable="false"
    show-icon
  >
    <div v-if="can('team:manage')" class="row">
      <router-link to="/users">{{ t('campaigns.inviteApprover') }}</router-link>
      <router-link to="/settings">{{ t('campaigns.turnApprovalOff') }}</router-link>
    </div>
    <p v-else>{{ t('campaigns.askOwner') }}</p>
  </el-alert>
  <el-alert
    v-else-if="campaign.needs_approval"
    type="warning"
    :title="mayApprove ? t('campaigns.needsApproval') : t('campaigns.needsOther')"
    :description="
      approvers && !mayApprove ? t('campaigns.approvers', { names: joined(approvers.map(({ name }) => name)) }) : ''
    "
    :closable="false"
    show-icon
  />
</template>
