package dev.redlock.faults;

import dev.redlock.testbed.FaultProxy;
import java.util.List;
import java.util.stream.IntStream;

/** One client's proxies to the nodes, with the address of the node behind each. */
record ClientNetwork(List<String> nodeAddresses, List<FaultProxy> proxies) {

    List<String> getProxyAddresses() {
        return proxies.stream().map(FaultProxy::getAddress).toList();
    }

    /** Heals the proxies at these positions, counted from 1, and cuts the others. */
    ClientNetwork reachOnly(int... nodeNumbers) {
        for (int index = 0; index < proxies.size(); index++) {
            int nodeNumber = index + 1;
            if (IntStream.of(nodeNumbers).anyMatch(reached -> reached == nodeNumber)) {
                proxies.get(index).heal();
            } else {
                proxies.get(index).cut();
            }
        }
        return this;
    }

    /** The nodes cannot distinguish this from a crash of the client. */
    void cut() {
        proxies.forEach(FaultProxy::cut);
    }

    void heal() {
        proxies.forEach(FaultProxy::heal);
    }
}
