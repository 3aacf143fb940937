<script setup lang="ts">
import type { UploadRequestOptions } from 'element-plus'
import { ref } from 'vue'
import { fileBody, api, got, type Schemas } from '@/api/client'
import { attempt } from '@/composables/actions'
import { t } from '@/i18n'

const props = defineProps<{ primary?: boolean; customer?: string; afterwards: (asset: Schemas['Asset']) => unknown }>()
const uploading = ref(0)

async function upload({ file }: UploadRequestOptions): Promise<void> {
  uploading.value++
  await attempt(async () =>
    props.afterwards(
      await got(
        api.POST('/assets', {
          params: { query: { filename: file.name, customer_id: props.customer } },
          ...fileBody(file),
        }),
      ),
    ),
  )
  uploading.value--
}
</script>

<template>
  <el-upload :http-request="upload" :show-file-list="false" multiple style="display: flex">
    <el-button :type="primary ? 'primary' : 'default'" :loading="uploading > 0">{{ t('assets.upload') }}</el-button>
  </el-upload>
</template>
