<script setup lang="ts">
import { useRoute } from 'vue-router'
import { api, byId, got } from '@/api/client'
import LoadedData from '@/components/LoadedData.vue'
import PageHeader from '@/components/PageHeader.vue'
import { useQuery } from '@/composables/query'
import { t } from '@/i18n'
import CampaignForm from './CampaignForm.vue'

const props = defineProps<{ id?: string }>()
const original = props.id ?? useRoute().query.copy?.toString()
const stored = useQuery(async () => ({
  campaign: original ? await got(api.GET('/campaigns/{id}', byId(original))) : undefined,
}))
</script>

<template>
  <PageHeader :title="id ? t('campaigns.edit') : t('campaigns.new')" :back="id ? `/campaigns/${id}` : '/campaigns'" />
  <LoadedData v-slot="{ data }" :query="stored"><CampaignForm :id="id" :original="data.campaign" /></LoadedData>
</template>
