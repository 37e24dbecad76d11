package dev.redlock.simulation;

import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** One Redis database, with the commands that the scripts call. A differential test compares it with a real server. */
final class Keyspace {

    private record StringValue(LuaString value, long expiresAtMillis) {}

    private final LongSupplier wallMicros;
    private final BiConsumer<String, String> publisher;
    private final Map<LuaString, StringValue> strings = new HashMap<>();
    private final Map<LuaString, Map<LuaString, LuaString>> hashes = new HashMap<>();

    Keyspace(LongSupplier wallMicros, BiConsumer<String, String> publisher) {
        this.wallMicros = wallMicros;
        this.publisher = publisher;
    }

    void runCommand(String... command) {
        runCommand(
                LuaValue.varargsOf(Arrays.stream(command).map(LuaValue::valueOf).toArray(LuaValue[]::new)));
    }

    /** The command's name is the first argument. */
    LuaValue runCommand(Varargs command) {
        String name = command.tojstring(1);
        return switch (name) {
            case "TIME" -> readTime();
            case "MGET" -> getStrings(command);
            case "SET" -> setString(command);
            case "PTTL" -> LuaValue.valueOf((double) getTtlMillis(command.checkstring(2)));
            case "EXISTS" -> countKeys(command, false);
            case "DEL" -> countKeys(command, true);
            case "HMGET" -> getFields(command);
            case "HSET" -> setFields(command);
            case "HDEL" -> deleteFields(command);
            case "HSCAN" -> scanFields(command);
            case "PUBLISH" -> {
                publisher.accept(command.tojstring(2), command.tojstring(3));
                yield LuaValue.ZERO;
            }
            default -> throw new UnsupportedOperationException("Keyspace does not implement the command " + name);
        };
    }

    private long getWallMillis() {
        return wallMicros.getAsLong() / 1000;
    }

    private LuaValue readTime() {
        long micros = wallMicros.getAsLong();
        return LuaValue.listOf(new LuaValue[] {
            LuaValue.valueOf(Long.toString(micros / 1_000_000)), LuaValue.valueOf(Long.toString(micros % 1_000_000))
        });
    }

    private @Nullable StringValue findString(LuaString key) {
        StringValue string = strings.get(key);
        if (string != null && getWallMillis() > string.expiresAtMillis) {
            strings.remove(key);
            return null;
        }
        return string;
    }

    private boolean hasKey(LuaString key) {
        return findString(key) != null || hashes.containsKey(key);
    }

    private LuaValue getStrings(Varargs command) {
        LuaTable values = new LuaTable(command.narg() - 1, 0);
        for (int i = 2; i <= command.narg(); i++) {
            StringValue string = findString(command.checkstring(i));
            values.rawset(i - 1, string == null ? LuaValue.FALSE : string.value);
        }
        return values;
    }

    private LuaValue setString(Varargs command) {
        LuaString key = command.checkstring(2);
        long expiresAtMillis = Long.MAX_VALUE;
        int i = 4;
        while (i <= command.narg()) {
            String option = command.tojstring(i++);
            if (option.equals("PX")) {
                expiresAtMillis = getWallMillis() + command.checklong(i++);
            } else if (!option.equals("NX") && !option.equals("XX")) {
                throw new UnsupportedOperationException("Keyspace does not implement the SET option " + option);
            } else if (hasKey(key) == option.equals("NX")) {
                return LuaValue.FALSE;
            }
        }
        hashes.remove(key);
        strings.put(key, new StringValue(command.checkstring(3), expiresAtMillis));
        return LuaValue.tableOf(new LuaValue[] {LuaValue.valueOf("ok"), LuaValue.valueOf("OK")});
    }

    long getTtlMillis(LuaString key) {
        StringValue string = findString(key);
        if (string != null && string.expiresAtMillis != Long.MAX_VALUE) {
            return string.expiresAtMillis - getWallMillis();
        }
        return hasKey(key) ? -1 : -2;
    }

    private LuaValue countKeys(Varargs command, boolean delete) {
        int keyCount = 0;
        for (int i = 2; i <= command.narg(); i++) {
            keyCount += hasKey(command.checkstring(i)) ? 1 : 0;
            if (delete) {
                deleteKey(command.checkstring(i));
            }
        }
        return LuaValue.valueOf(keyCount);
    }

    private void deleteKey(LuaString key) {
        strings.remove(key);
        hashes.remove(key);
    }

    private Map<LuaString, LuaString> getHash(Varargs command) {
        return hashes.getOrDefault(command.checkstring(2), Map.of());
    }

    private LuaValue getFields(Varargs command) {
        Map<LuaString, LuaString> hash = getHash(command);
        LuaTable values = new LuaTable(command.narg() - 2, 0);
        for (int i = 3; i <= command.narg(); i++) {
            LuaString value = hash.get(command.checkstring(i));
            values.rawset(i - 2, value == null ? LuaValue.FALSE : value);
        }
        return values;
    }

    private LuaValue setFields(Varargs command) {
        Map<LuaString, LuaString> hash = hashes.computeIfAbsent(command.checkstring(2), key -> new LinkedHashMap<>());
        int oldSize = hash.size();
        for (int i = 3; i <= command.narg(); i += 2) {
            hash.put(command.checkstring(i), command.checkstring(i + 1));
        }
        return LuaValue.valueOf(hash.size() - oldSize);
    }

    private LuaValue deleteFields(Varargs command) {
        Map<LuaString, LuaString> hash = getHash(command);
        int oldSize = hash.size();
        for (int i = 3; i <= command.narg() && !hash.isEmpty(); i++) {
            hash.remove(command.checkstring(i));
        }
        if (oldSize > 0 && hash.isEmpty()) {
            hashes.remove(command.checkstring(2));
        }
        return LuaValue.valueOf(oldSize - hash.size());
    }

    /** Returns one page, and supports only the pattern of scan.lua. */
    private LuaValue scanFields(Varargs command) {
        if (command.narg() > 3 && !command.tojstring(5).equals("[kw]:*")) {
            throw new UnsupportedOperationException("Keyspace does not implement the pattern " + command.arg(5));
        }
        LuaTable page = new LuaTable();
        getHash(command).forEach((name, value) -> {
            if (name.length() > 1 && name.luaByte(1) == ':' && (name.luaByte(0) == 'k' || name.luaByte(0) == 'w')) {
                page.insert(0, name);
                page.insert(0, value);
            }
        });
        return LuaValue.listOf(new LuaValue[] {LuaValue.valueOf("0"), page});
    }

    /** Redis also removes expired keys that nobody reads, so a backward clock step does not restore them. */
    void expireKeys() {
        strings.values().removeIf(string -> getWallMillis() > string.expiresAtMillis);
    }

    /** Returns a field of a hash, or an empty string. */
    String getField(String key, String name) {
        LuaString value = hashes.getOrDefault(LuaValue.valueOf(key), Map.of()).get(LuaValue.valueOf(name));
        return value == null ? "" : value.tojstring();
    }

    void clear() {
        strings.clear();
        hashes.clear();
    }

    Keyspace createSnapshot() {
        Keyspace copy = new Keyspace(wallMicros, publisher);
        copy.restoreSnapshot(this);
        return copy;
    }

    private void restoreSnapshot(Keyspace snapshot) {
        strings.putAll(snapshot.strings);
        snapshot.hashes.forEach((key, hash) -> hashes.put(key, new LinkedHashMap<>(hash)));
    }

    /** Returns each string under its key, and each field of a hash under "key field". */
    SortedMap<String, String> getContents() {
        expireKeys();
        SortedMap<String, String> contents = new TreeMap<>();
        strings.forEach((key, string) -> contents.put(key.tojstring(), string.value.tojstring()));
        hashes.forEach((key, hash) -> hash.forEach(
                (name, value) -> contents.put(key.tojstring() + " " + name.tojstring(), value.tojstring())));
        return contents;
    }
}
