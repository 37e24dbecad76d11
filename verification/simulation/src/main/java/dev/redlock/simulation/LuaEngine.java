package dev.redlock.simulation;

import dev.redlock.internal.redis.script.Script;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.Globals;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;
import org.luaj.vm2.lib.VarArgFunction;
import org.luaj.vm2.lib.jse.JsePlatform;
import org.luaj.vm2.luajc.LuaJC;

/** Runs the shipped scripts, unchanged, on a keyspace. A script error ends the run. */
final class LuaEngine {

    private static final ThreadLocal<LuaEngine> ENGINES = ThreadLocal.withInitial(LuaEngine::new);
    private static final LuaString KEYS = LuaValue.valueOf("KEYS");
    private static final LuaString ARGV = LuaValue.valueOf("ARGV");

    private final Globals globals = JsePlatform.standardGlobals();
    private final Map<Script, LuaValue> compiled = new EnumMap<>(Script.class);
    private @Nullable Keyspace keyspace;

    private LuaEngine() {
        LuaJC.install(globals);
        LuaValue call = new VarArgFunction() {
            @Override
            public Varargs invoke(Varargs command) {
                return Objects.requireNonNull(keyspace).runCommand(command);
            }
        };
        LuaTable redis = new LuaTable();
        redis.set("call", call);
        redis.set("pcall", call);
        globals.set("redis", redis);
        // Redis has Lua 5.1, where this is still a global.
        globals.set("unpack", globals.get("table").get("unpack"));
        for (Script script : Script.values()) {
            compiled.put(script, globals.load(script.getSource(), script.name().toLowerCase(Locale.ROOT)));
        }
    }

    /** Returns the script's reply, in the form that Jedis does. */
    static Object runScript(Keyspace keyspace, Script script, List<byte[]> keys, List<byte[]> arguments) {
        LuaEngine engine = ENGINES.get();
        engine.keyspace = keyspace;
        engine.globals.rawset(KEYS, toTable(keys));
        engine.globals.rawset(ARGV, toTable(arguments));
        return toReply(Objects.requireNonNull(engine.compiled.get(script)).call());
    }

    private static LuaTable toTable(List<byte[]> values) {
        LuaTable table = new LuaTable(values.size(), 0);
        for (int i = 0; i < values.size(); i++) {
            table.rawset(i + 1, LuaString.valueUsing(values.get(i)));
        }
        return table;
    }

    private static Object toReply(LuaValue value) {
        if (value instanceof LuaString text) {
            byte[] bytes = new byte[text.length()];
            text.copyInto(0, bytes, 0, bytes.length);
            return bytes;
        }
        if (!value.istable()) {
            return value.checklong();
        }
        List<Object> elements = new ArrayList<>();
        for (int i = 1; !value.rawget(i).isnil(); i++) {
            elements.add(toReply(value.rawget(i)));
        }
        return elements;
    }
}
