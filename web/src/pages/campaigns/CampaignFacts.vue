<script setup lang="ts">
import { computed } from 'vue'
import { api, got } from '@/api/client'
import { all, nameIn } from '@/api/lists'
import FactList from '@/components/FactList.vue'
import { useQuery } from '@/composables/query'
import { joined, time } from '@/format'
import { t } from '@/i18n'
import type { Campaign } from './campaign'

const props = defineProps<{ campaign: Campaign }>()
const segments = useQuery(() => all('/segments'))
const templates = useQuery(() => all('/templates'))
const channels = useQuery(() => all('/channels'))
const id = props.campaign.id
const copies = useQuery(() => got(api.GET('/campaigns', { params: { query: { copy_of: id, limit: 1 } } })))

function names(list: { id: string; name: string }[] | undefined, ids: string[]): string {
  return joined(ids.map((id) => (list ? (nameIn(list, id) ?? t('deleted')) : '…')))
}

const ifAny = (label: string, value?: string | false): [string, string][] => (value ? [[label, value]] : [])

const facts = computed((): [string, string | undefined][] => {
  const { campaign } = props
  return [
    [t('campaigns.sendTo'), campaign.file ? t('campaigns.fileRows') : names(segments.data, campaign.segment_ids)],
    ...ifAny(t('campaigns.fileRule'), campaign.file?.rule !== 'true' && campaign.file?.rule),
    [t('campaigns.exclude'), names(segments.data, campaign.exclude_segment_ids)],
    [t('templates.one'), names(templates.data, [campaign.template_id])],
    ...ifAny(t('campaigns.what'), campaign.wording?.body),
    ...ifAny(t('campaigns.serviceNotice'), campaign.service_notice && t('campaigns.serviceNoticeIs')),
    [t('nav.channels'), names(channels.data, campaign.channel_ids) || t('campaigns.allChannels')],
    [
      t('campaigns.sendAt'),
      campaign.launched_at || campaign.send_at
        ? time(campaign.launched_at ?? campaign.send_at)
        : t('campaigns.atLaunch'),
    ],
    [t('campaigns.expiresAt'), campaign.expires_at ? time(campaign.expires_at) : t('never')],
    [t('campaigns.editedBy'), campaign.edited_by.name],
    [
      t('campaigns.approvedBy'),
      campaign.approval ? `${campaign.approval.by.name} · ${time(campaign.approval.at)}` : undefined,
    ],
  ]
})
</script>

<template>
  <section class="card stack">
    <h2>{{ t('details') }}</h2>
    <FactList :facts="facts" />
    <router-link v-if="campaign.copy_of" :to="`/campaigns/${campaign.copy_of}`">
      {{ t('campaigns.repeatOf') }}
    </router-link>
    <router-link v-if="copies.data?.items.length" :to="`/campaigns?copy_of=${campaign.id}`">
      {{ t('campaigns.copies') }}
    </router-link>
  </section>
</template>
