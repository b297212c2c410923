package nyx.shim.target;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gives the JSON values of {@code args} their parameters' types. */
final class Fixed {
    private Fixed() { }

    static Object convert(Object value, Type type) throws Exception {
        Class<?> raw = Shapes.raw(type);
        if (value == null || raw == Object.class) {
            return value;
        } else if (Shapes.isText(raw)) {
            return Shapes.text(raw, value.toString().getBytes(StandardCharsets.UTF_8));
        } else if (Shapes.isList(raw)) {
            List<Object> items = new ArrayList<>();
            for (Object each : value instanceof List<?> list ? list : List.of(value)) {
                items.add(convert(each, Shapes.item(type)));
            }
            return Shapes.list(raw, items);
        } else if (value instanceof Map<?, ?> members) {
            return Shapes.isMap(raw) ? map(members, type) : object(members, raw);
        } else if (value instanceof Number number && Shapes.number(raw, number) != null) {
            return Shapes.number(raw, number);
        }
        for (Object constant : raw.isEnum() ? raw.getEnumConstants() : new Object[0]) {
            if (((Enum<?>) constant).name().equals(value)) {
                return constant;
            }
        }
        return raw == char.class || raw == Character.class ? value.toString().charAt(0) : value;
    }

    private static Object map(Map<?, ?> members, Type type) throws Exception {
        Map<Object, Object> map = new LinkedHashMap<>();
        for (Map.Entry<?, ?> each : members.entrySet()) {
            map.put(each.getKey(), convert(each.getValue(), Shapes.item(type)));
        }
        return AnyKey.as(Shapes.raw(type), map);
    }

    private static Object object(Map<?, ?> members, Class<?> type) throws Exception {
        if (type.isRecord()) {
            RecordComponent[] parts = type.getRecordComponents();
            Class<?>[] types = new Class<?>[parts.length];
            Object[] args = new Object[parts.length];
            for (int i = 0; i < parts.length; i++) {
                String name = parts[i].getName();
                types[i] = parts[i].getType();
                args[i] = members.containsKey(name)
                        ? convert(members.get(name), parts[i].getGenericType())
                        : new Values().make(parts[i].getGenericType(), name);
            }
            Constructor<?> canonical = type.getDeclaredConstructor(types);
            canonical.setAccessible(true);
            return canonical.newInstance(args);
        }
        Object object = new Values().instance(type);
        for (Field field : Shapes.fields(type)) {
            if (members.containsKey(field.getName())) {
                field.setAccessible(true);
                field.set(object, convert(members.get(field.getName()), field.getGenericType()));
            }
        }
        return object;
    }
}
