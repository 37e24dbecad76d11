package dev.redlock.store.etcd;

import io.etcd.jetcd.Client;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A jetcd client and its batcher. A client that this connection owns can be replaced. */
final class EtcdConnection implements AutoCloseable {
    private final @Nullable Supplier<Client> clientFactory;
    private volatile Client client;
    private volatile TransactionBatcher batcher;
    private boolean closed;

    private EtcdConnection(Client client, @Nullable Supplier<Client> clientFactory) {
        this.clientFactory = clientFactory;
        this.client = client;
        this.batcher = new TransactionBatcher(client);
    }

    static EtcdConnection createOwned(Supplier<Client> clientFactory) {
        return new EtcdConnection(clientFactory.get(), clientFactory);
    }

    /** Uses the application's client, and never closes it. */
    static EtcdConnection createBorrowed(Client client) {
        return new EtcdConnection(client, null);
    }

    Client getClient() {
        return client;
    }

    TransactionBatcher getBatcher() {
        return batcher;
    }

    /** Replaces an owned client. gRPC's reconnection backoff grows to two minutes, and jetcd cannot reset it. */
    synchronized void resetBackoff() {
        if (clientFactory != null && !closed) {
            Client previous = client;
            client = clientFactory.get();
            batcher = new TransactionBatcher(client);
            previous.close();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (clientFactory != null) {
            client.close();
        }
    }
}
