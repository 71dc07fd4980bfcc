"""A stand-in for a panel's tray. It prints `ready`, and then the bus name and path of each icon."""

from gi.repository import Gio, GLib

NAME = "org.kde.StatusNotifierWatcher"
INTERFACE = Gio.DBusNodeInfo.new_for_xml(f"""<node><interface name="{NAME}">
  <method name="RegisterStatusNotifierItem"><arg type="s" direction="in"/></method>
  <property name="IsStatusNotifierHostRegistered" type="b" access="read"/>
</interface></node>""").interfaces[0]


def register(_bus, sender, _path, _interface, _method, arguments, call):
    print(sender, arguments[0], flush=True)
    call.return_value(None)


def serve(bus, _name):
    bus.register_object("/StatusNotifierWatcher", INTERFACE, register, lambda *_: GLib.Variant("b", True), None)


Gio.bus_own_name(Gio.BusType.SESSION, NAME, 0, serve, lambda *_: print("ready", flush=True), None)
GLib.MainLoop().run()
