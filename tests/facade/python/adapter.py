import redis


class RedisPy:
    def __init__(self, client):
        self._client = redis.Redis(connection_pool=client.connection_pool)
        self._client.response_callbacks.clear()  # replies stay as the server sent them

    def pipeline(self, commands, transaction=False):
        batch = self._client.pipeline(transaction=transaction)
        for command in commands:
            batch.execute_command(*command)
        return batch.execute()

    def transaction(self, commands):
        return self.pipeline(commands, transaction=True)
