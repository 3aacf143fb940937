const SMSClient = require("@alicloud/sms-sdk");

require("./play")((config, endpoint) => {
  const client = new SMSClient({
    accessKeyId: config.access_key_id,
    secretAccessKey: config.access_key_secret,
    smsApiEndpoint: endpoint.origin,
    baseApiEndpoint: endpoint.origin,
    mnsVpc: { endpoint: endpoint.origin },
  });
  const actions = {
    token: (parameters) => client.dybaseClient.queryTokenForMnsQueue(parameters),
    // The SDK's own receiveMsg takes one item a call, so this uses the client that it makes for that.
    async drain({ type, queue }) {
      const mns = await client._getMNSClient(["SmsReport", "SmsUp"].indexOf(type));
      if (mns.endpoint !== endpoint.origin) throw new Error("the SDKs may only call loopback");
      const { body } = await mns.batchReceiveMessage(queue, 16, 1);
      const deleted = await mns.batchDeleteMessage(
        queue,
        body.map((item) => item.ReceiptHandle),
      );
      return { items: body.map((item) => JSON.parse(Buffer.from(item.MessageBody, "base64"))), deleted: deleted.code };
    },
  };
  return (action, parameters) => actions[action](parameters);
});
